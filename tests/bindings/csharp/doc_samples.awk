# Turns the C# blocks of a page into a program, which runs the one whose number it is given. A text block that follows a
# sample is what that must print, and goes to DIRECTORY/expected-NUMBER. Set `directory` and `server` with -v.

/^```csharp$/ { block = "code"; printf "namespace Sample%d {\n", ++samples; in_method = 0; next }
/^```text$/ { block = "output"; next }
/^```$/ { if (block == "code") print "}}}"; block = ""; next }

block == "output" { print >(directory "/expected-" samples) }

# C# 7.2 has no statements outside a method.
block == "code" && !in_method && !/^(using [A-Za-z.]+;)?$/ {
  print "static class Program { public static void Run() {"
  in_method = 1
}
block == "code" { sub(/127\.0\.0\.1:12300/, server); printf "#line %d \"%s\"\n%s\n", NR, FILENAME, $0 }

END {
  print "static class Samples { static void Main(string[] number) {"
  for (i = 1; i <= samples; ++i) printf "if (number[0] == \"%d\") Sample%d.Program.Run();\n", i, i
  print "}}"
}
