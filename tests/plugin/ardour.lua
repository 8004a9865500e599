-- SPDX-License-Identifier: ISC
-- The part of test_ardour.sh that runs inside Ardour.
--   create SESSION FOLDER FRAMES   plays FOLDER/in.wav through the mono plugin, exports, saves
--   reopen SESSION FOLDER FRAMES   opens that session and exports
--   ramp SESSION FOLDER FRAMES [NAME FROM TO]...   the same, with those controls automated
-- The export is FOLDER/STEP.wav. The CPU time that it took is printed.
local step, session, folder, frames = arg[1], arg[2], arg[3], tonumber(arg[4])
local NAME = "test"
local FORMAT_ID = "50464c44-0000-4000-8000-00000000000f"
local PRESET_ID = "50464c44-0000-4000-8000-00000000000e"

local function contents(path)
  local file = assert(io.open(path))
  local text = file:read("a")
  file:close()
  return text
end

-- Writes `text` to `path`, with the first match of each pattern in `edits` replaced.
local function write_edited(path, text, edits)
  for pattern, replacement in pairs(edits) do
    local from, to = text:find(pattern)
    assert(from, "no match for " .. pattern)
    text = text:sub(1, from - 1) .. replacement .. text:sub(to + 1)
  end
  local file = assert(io.open(path, "w"))
  file:write(text)
  file:close()
end

-- Ardour's own WAV export dithers to 16 bits. The session gets one that writes floats.
local function add_float_export()
  local stock = os.getenv("ARDOUR_DATA_PATH"):match("[^:]+") .. "/export/"
  local target = ARDOUR.user_config_directory(-1) .. "/export/"
  assert(os.execute(("mkdir -p %q"):format(target)))
  local preset = contents(stock .. "wav.preset")
  local grep = io.popen(("grep -l %s %q*.format"):format(preset:match('Format id="(.-)"'), stock))
  write_edited(target .. "float.format", contents(grep:read("l")), {
    ['name=".-" id=".-"'] = ('name="float" id="%s"'):format(FORMAT_ID),
    SF_16 = "SF_Float",
    D_Shaped = "D_None",
  })
  grep:close()
  write_edited(target .. "float.preset", preset, {
    ['id="[^"]*" name=".-"'] = ('id="%s" name="float"'):format(PRESET_ID),
    ['Format id=".-"'] = ('Format id="%s"'):format(FORMAT_ID),
  })
end

local function save()
  assert(Session:save_state("", false, false, false, false, false) == 0, "cannot save")
end

-- Lua cannot import audio, so the region is written into the session's file.
local function create_with_region(id)
  assert(create_session(session, NAME, 48000), "cannot create the session")
  save()
  close_session()
  local path, input = ("%s/%s.ardour"):format(session, NAME), folder .. "/in.wav"
  write_edited(path, contents(path), {
    ["<Sources/>"] = ([[<Sources>
      <Source id="700000" name="%s" origin="%s" type="audio" channel="0" flags=""/>
      </Sources>]]):format(input, input),
    ["<Regions/>"] = ([[<Regions>
      <Region id="%s" name="in" type="audio" whole-file="1" start="0" length="%d" channels="1"
        source-0="700000" master-source-0="700000" fade-in-active="0" fade-out-active="0"/>
      </Regions>]]):format(id, frames),
  })
  assert(load_session(session, NAME), "cannot open the session")
  return ARDOUR.RegionFactory.region_by_id(PBD.ID(id))
end

local function insert_plugin(region)
  local track = Session:new_audio_track(1, 1, nil, 1, NAME, ARDOUR.PresentationInfo.max_order,
    ARDOUR.TrackMode.Normal, true):front()
  track:playlist():add_region(region, Temporal.timepos_t(0), 1, false)
  local insert = ARDOUR.LuaAPI.new_plugin(Session, "urn:pinfold:mono", ARDOUR.PluginType.LV2, "")
  assert(not insert:isnil(), "Ardour does not offer the plugin")
  assert(track:add_processor_by_index(insert, 0, nil, true) == 0, "cannot insert the plugin")
  local plugin = insert:to_insert():plugin(0)
  assert(plugin:load_preset(plugin:preset_by_uri("urn:pinfold:test:choice")), "no preset")
end

-- Ardour takes up a change of latency in its own time.
local function wait_for_latency()
  for _ = 1, 1200 do
    if Session:worst_route_latency() > 0 then
      return
    end
    ARDOUR.LuaAPI.usleep(50000)
  end
  error("Ardour saw no latency")
end

local function add_ramp(name, from, to)
  local insert = Session:route_by_name(NAME):nth_plugin(0)
  local plugin, index = insert:to_insert():plugin(0), 0
  for port = 0, plugin:parameter_count() - 1 do
    if plugin:parameter_is_control(port) then
      if plugin:parameter_label(port) == name then
        local list = ARDOUR.LuaAPI.plugin_automation(insert, index)
        list:add(Temporal.timepos_t(0), from, false, false)
        list:add(Temporal.timepos_t(frames), to, false, false)
        local parameter = Evoral.Parameter(ARDOUR.AutomationType.PluginAutomation, 0, port)
        insert:to_automatable():automation_control(parameter, false):set_automation_state(ARDOUR.AutoState.Play)
        return
      end
      index = index + 1
    end
  end
  error("no control " .. name)
end

local function export()
  local job = Session:simple_export()
  job:set_folder(folder)
  job:set_name(step)
  job:set_range(0, frames)
  local start = os.clock()
  assert(job:set_preset(PRESET_ID) and job:check_outputs() and job:run_export(), "cannot export")
  io.stdout:write(("exported in %.3f s\n"):format(os.clock() - start)):flush()
end

if step == "create" then
  add_float_export()
  insert_plugin(create_with_region("700001"))
  -- The dummy card's latency is not the same at each start, and would move the automation.
  Session:master_out():output():disconnect_all(nil)
else
  assert(load_session(session, NAME), "cannot open the moved session")
end
wait_for_latency()
save()
io.stdout:write("saved\n"):flush()
for first = 5, #arg, 3 do
  add_ramp(arg[first], tonumber(arg[first + 1]), tonumber(arg[first + 2]))
end
export()
close_session()
