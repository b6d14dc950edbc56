// Throws through shared code that is cold or hot, and prints where each frame was.
using System;
using System.Diagnostics;

class Shelf<T>
{
    readonly T[] items = new T[2];

    public T At(int index) => items[index]; // at

    public T Last(int extra)
    {
        int last = items.Length - 1;
        return At(last + extra); // last
    }
}

static class Program
{
    public static int Sum(int turns)
    {
        var (words, numbers) = (new Shelf<string>(), new Shelf<long>());
        int sum = 0;
        for (int turn = 1; turn <= turns; turn++) {
            sum += (int)numbers.Last(0);
            if (words.Last(turn / turns) == null) sum++; // sum
        }
        return sum;
    }

    static void Main(string[] args)
    {
        try {
            Sum(int.Parse(args[0])); // main
        } catch (IndexOutOfRangeException exception) when (args.Length == 1) {
            var trace = new StackTrace(exception, true);
            for (int index = 0; index < trace.FrameCount; index++) {
                StackFrame frame = trace.GetFrame(index);
                if (frame.GetFileName() == null) continue;
                Console.WriteLine(frame.GetFileName() + ":" + frame.GetFileLineNumber() + ":" + frame.GetFileColumnNumber());
            }
            Console.WriteLine(new StackTrace(exception, false).GetFrame(0).GetFileLineNumber());
        }
    }
}
