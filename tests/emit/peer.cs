// A loaded assembly that calls declared code, and is called by it.
using System;

public interface IShape { int Sides(); }

public abstract class Animal
{
    public abstract string Sound();
    public virtual string Name() => "animal";
    public string Speak() => Name() + " says " + Sound();
}

public struct Counter : IShape
{
    public int Count;
    public Counter(int count) { Count = count; }
    public int Add(int step) => Count += step;
    public int Sides() => Count;
    public override int GetHashCode() => Count + 1;
}

public static class Peer
{
    public static int CallByName(int x) => Declared.Twice(x) + 1;

    public static int SidesOf(IShape shape) => shape.Sides();

    public static double Sum(Func<double, double> function, int count)
    {
        double sum = 0;
        for (int i = 0; i < count; i++) sum += function(i);
        return sum;
    }

    // One long call, whose loop goes on in optimised code. Returns the first turn that sees a change.
    public static int Watch(Func<int> first, IShape shape, Action change, int changeAt)
    {
        int before = first();
        for (int turn = 0; turn < 2 * changeAt; turn++)
        {
            if (turn == changeAt) change();
            if (shape.Sides() != before) return turn;
        }
        return -1;
    }

    static void Main() { }
}
