# Turns one subcommand's --help into a part of a man page.

function roff(text) {
  gsub(/\\/, "\\e", text)
  gsub(/-/, "\\-", text)
  sub(/^ +/, "", text)
  return "\\&" text
}

/^$/ { in_table = in_sentence = 0; next }
/^(Options|Positionals):$/ { in_table = 1; next }
in_table && /^  -h,--help/ { next }

# A name, and after two or more spaces its text, which a long name pushes to the next line.
in_table && /^  [^ ]/ {
  row = substr($0, 3)
  gap = match(row, /  +/)
  name = gap ? substr(row, 1, gap - 1) : row
  sub(/( TEXT)?( \.\.\.)? REQUIRED$/, "", name)
  print ".TP\n\\fB" roff(name) "\\fR"
  if (gap) print roff(substr(row, gap))
  next
}
in_table { print roff($0); next }

# The summary, the usage line and the footer. An indented line is an example.
/^ / { print ".RS\n.EX\n" roff($0) "\n.EE\n.RE"; next }
{
  print (in_sentence ? "" : ".PP\n") roff($0)
  in_sentence = NR > 2 && !/\.$|^Example/
}
