// SPDX-License-Identifier: ISC
#include "report/report.h"

#include "report/parts.h"

static const char head[] =
    "<!DOCTYPE html>\n<html lang=en><meta charset=utf-8><title>Pinfold benchmark</title>\n"
    "<meta name=viewport content='width=device-width,initial-scale=1'><style>\n"
    ":root{color-scheme:light dark;--paper:#f6f6f3;--card:#fff;--ink:#1c2126;--soft:#5d6770;"
    "--line:#dfe2e4;--bad:#c62f36;--good:#1b7a48;--cpu:#1f6fd0;--resident:#0b8f6b;"
    "--cufft:#8a4fd0;--memcpy:#c9720a;--zita:#c2478f}\n"
    "@media(prefers-color-scheme:dark){:root{--paper:#14171a;--card:#1d2226;--ink:#e6e9eb;"
    "--soft:#9aa5ae;--line:#333b42;--bad:#ff7078;--good:#56cf90;--cpu:#64a8ff;--resident:#35c9a0;"
    "--cufft:#b98cf5;--memcpy:#f0a13c;--zita:#ee83bf}}\n"
    "body{margin:0 auto;max-width:1080px;padding:32px 20px 64px;background:var(--paper);"
    "color:var(--ink);font:15px/1.5 system-ui,sans-serif}\n"
    "h1{margin:0;font-size:30px}h2{margin:44px 0 6px;font-size:20px}"
    "p{margin:4px 0 14px;color:var(--soft)}\n"
    "figure,.scroll,.tiles div{margin:0;padding:14px 16px;background:var(--card);"
    "border:1px solid var(--line);border-radius:8px}\n"
    ".wide,.scroll{overflow-x:auto;margin:12px 0}.wide svg{min-width:860px}"
    "figcaption{font-weight:600;margin-bottom:8px}\n"
    ".charts,.tiles{display:grid;gap:14px;"
    "grid-template-columns:repeat(auto-fill,minmax(min(100%,420px),1fr))}\n"
    ".tiles{grid-template-columns:repeat(auto-fit,minmax(190px,1fr));margin-top:20px;"
    "color:var(--soft)}.tiles b{display:block;font-size:26px;color:var(--ink)}\n"
    "table{width:100%;border-collapse:collapse;font-size:13px;font-variant-numeric:tabular-nums}\n"
    "th,td{padding:4px 6px;text-align:right}th{color:var(--soft);white-space:nowrap}"
    "td{border-top:1px solid var(--line)}.words{text-align:left}\n"
    "svg{display:block;width:100%;height:auto}text{font-size:12px;fill:var(--soft)}"
    ".end{text-anchor:end}.mid{text-anchor:middle}.name{fill:currentColor;font-weight:600}\n"
    ".grid{stroke:var(--line)}.faint{opacity:.5}"
    "polyline{fill:none;stroke:currentColor;stroke-width:2}circle{fill:currentColor}\n"
    ".hollow{fill:var(--card);stroke:currentColor;stroke-width:1.4}"
    ".bars{fill:currentColor;opacity:.5}.reach{stroke:currentColor;fill:none}\n"
    ".due{stroke:var(--bad);stroke-width:1.5}.overdue{fill:var(--bad);opacity:.08}"
    ".period circle{display:none}\n"
    ".dashed polyline{stroke-dasharray:6 4}.dotted polyline{stroke-dasharray:2 3}\n"
    ".legend{margin:8px 0 0;font-size:13px}.legend span{white-space:nowrap;margin-right:10px}\n"
    "i{display:inline-block;width:20px;margin:0 5px 4px 0;border-top:2px solid}"
    "i.dashed{border-top-style:dashed}i.dotted{border-top-style:dotted}\n"
    ".cpu{color:var(--cpu)}.resident{color:var(--resident)}.cufft{color:var(--cufft)}"
    ".memcpy{color:var(--memcpy)}.zita{color:var(--zita)}.floor{color:var(--soft)}\n"
    ".bad,.period,.tiles .bad{color:var(--bad)}text.bad{fill:var(--bad);font-weight:600}"
    ".good{color:var(--good)}\n"
    "</style>\n<h1>Pinfold benchmark</h1>\n";

static void put_machine(FILE *to, const json_t *document) {
  const json_t *machine = json_object_get(document, "machine");
  const json_t *gpu = json_object_get(machine, "gpu");
  fputs("<p>", to);
  text_put_markup(to, text_in(machine, "cpu"));
  fprintf(to, " (%g cores, ", number_in(machine, "cores"));
  text_put_markup(to, text_in(machine, "instructions"));
  fputs(json_is_object(gpu) ? ") and " : ")", to);
  text_put_markup(to, text_in(gpu, "name"));
  if (number_in(gpu, "read_bytes_per_second") > 0)
    fprintf(to, " (reads %.0f GB/s)", number_in(gpu, "read_bytes_per_second") / 1e9);
  fprintf(to, "<br>%s priority \u00B7 %g Hz \u00B7 Pinfold ",
          flag_in(machine, "realtime") ? "Real-time" : "No real-time", number_in(document, "rate"));
  text_put_markup(to, text_in(document, "pinfold"));
  fputs(" \u00B7 ", to);
  text_put_markup(to, text_in(document, "date"));
  fputc('\n', to);
}

static void put_tile(FILE *to, double part, double whole, const char *what) {
  if (whole > 0)
    fprintf(to, "<div><b%s>%.0f of %.0f</b>%s</div>", part < whole ? " class=bad" : "", part, whole,
            what);
}

static void put_summary(FILE *to, const json_t *document) {
  double rows = 0, right = 0, paced = 0, punctual = 0, targets = 0, met = 0;
  double worst_db = NAN, woken_late = 0;
  const json_t *entry;
  EACH_OF(entry, json_object_get(document, "rows")) {
    if (!text_is(entry, "backend", "zita") && !text_is(entry, "backend", "floor") &&
        !text_is(entry, "backend", "memcpy") && !text_is(entry, "section", "capacity")) {
      rows++;
      right += !*text_in(entry, "failure");
      paced += flag_in(entry, "paced");
      punctual += row_late_calls(entry) == 0;
      woken_late += fmax(number_in(entry, "late_wakeups"), 0);
      worst_db = fmax(worst_db, number_in(entry, "error_db"));
    }
  }
  EACH_OF(entry, json_object_get(document, "targets")) {
    targets += json_is_boolean(json_object_get(entry, "met"));
    met += flag_in(entry, "met");
  }
  fputs("<div class=tiles>", to);
  put_tile(to, right, rows, "Pinfold rows gave the right output");
  if (!isnan(worst_db))
    fprintf(to, "<div><b>%.0f dB</b>their largest error</div>", worst_db);
  put_tile(to, punctual, paced, "paced rows had no miss, overrun or stand-in");
  if (paced > 0)
    fprintf(to, "<div><b>%.0f</b>of their callbacks ended late, being woken late</div>",
            woken_late);
  put_tile(to, met, targets, "targets were met");
  fputs("</div>\n", to);
}

void report_write(FILE *to, const json_t *document) {
  fputs(head, to);
  put_machine(to, document);
  put_summary(to, document);
  report_findings(to, document);
  report_distributions(to, document);
  report_costs(to, document);
  report_link(to, document);
  report_figures(to, document);
  fputs("</html>\n", to);
}
