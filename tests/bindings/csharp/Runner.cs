// With `replay`, repeats the calls of the transcript on standard input. Otherwise runs every test.
using System;
using System.Reflection;

static class Runner
{
    static int Main(string[] arguments)
    {
        if (arguments.Length == 1 && arguments[0] == "replay") return Replay.Run();
        int passed = 0, failed = 0;
        foreach (Type suite in new[] { typeof(ClientTests), typeof(ReaderTests), typeof(SampleTests) })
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
