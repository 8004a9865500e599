# SPDX-License-Identifier: ISC
# Reads `readelf --debug-dump=info`, and prints the members of the structs and the values of the
# enums that are named Pinfold*. Reserved members are left out, so that they can be put to use.

/DW_TAG_/ {
  split($1, place, /[<>]+/)
  entry = place[3]
  tag[entry] = $NF
  gsub(/\(DW_TAG_|\)/, "", tag[entry])
  if (place[2] == 1)
    outer = entry
  else
    children[outer] = children[outer] " " entry
}
/DW_AT_name/ { name[entry] = $0; sub(/.*: /, "", name[entry]) }
/DW_AT_type/ { type[entry] = $NF; gsub(/<0x|>/, "", type[entry]) }
/DW_AT_byte_size/ { size[entry] = $NF }
/DW_AT_(data_member_location|const_value|upper_bound)/ { number[entry] = $NF }

function spell(of,    parts, count, i, text) {
  if (of == "")
    return "void"
  if (of in name)
    return name[of]
  if (tag[of] == "pointer_type")
    return spell(type[of]) "*"
  if (tag[of] == "const_type")
    return spell(type[of]) " const"
  count = split(children[of], parts, " ")
  if (tag[of] == "array_type")
    return spell(type[of]) "[0.." number[parts[1]] "]"
  for (i = 1; i <= count; i++)
    text = text (i > 1 ? ", " : "") spell(type[parts[i]])
  return spell(type[of]) "(" text ")"
}

END {
  for (entry in tag) {
    if (tag[entry] != "typedef" || name[entry] !~ /^Pinfold/)
      continue
    body = type[entry]
    # The library allocates these, and may add members at their end.
    if (body in size && name[entry] !~ /^Pinfold(Ir|FileList|(Layer)?Report|(Bank|Motion|Setting)Info)$/)
      print "size", name[entry], size[body]
    count = split(children[body], members, " ")
    for (i = 1; i <= count; i++) {
      member = members[i]
      if (tag[member] == "enumerator")
        print "enum", name[entry], name[member], number[member]
      else if (name[member] != "reserved")
        print "member", name[entry], number[member], name[member], spell(type[member])
    }
  }
}
