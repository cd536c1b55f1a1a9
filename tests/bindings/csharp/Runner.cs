// With no argument, runs every test. `replay` and `conformance` repeat the calls on standard input, and `headers`
// prints the assertions that hold the binding against the C headers.
using System;
using System.Linq;
using System.Reflection;

static class Runner
{
    static int Main(string[] arguments)
    {
        switch (arguments.FirstOrDefault())
        {
            case "replay": return Replay.Run();
            case "conformance": Conformance.Run(); return 0;
            case "headers": HeaderCheck.Run(arguments[1], arguments[2]); return 0;
            default: return RunTests();
        }
    }

    static int RunTests()
    {
        int passed = 0, failed = 0;
        foreach (Type suite in typeof(Runner).Assembly.GetTypes().Where(type => type.Name.EndsWith("Tests")))
        {
            foreach (MethodInfo test in suite.GetMethods(BindingFlags.Public | BindingFlags.Static))
            {
                try
                {
                    test.Invoke(null, null);
                    ++passed;
                }
                catch (TargetInvocationException failure)
                {
                    Console.WriteLine($"FAILED {suite.Name}.{test.Name}: {failure.InnerException}");
                    ++failed;
                }
            }
        }
        Console.WriteLine($"csharp: {passed} passed, {failed} failed");
        return failed == 0 && passed > 0 ? 0 : 1;
    }
}
