// What the hosts of embedding.rs call, and are called by.
using System;
using System.Runtime.CompilerServices;

public struct Vec3 { public float X, Y, Z; }

public class Counter { public virtual int Next(int count) => count + 1; }

public static class Calls
{
    public static int Add(int a, int b) => a + b;
    public static float Dot(Vec3 a, Vec3 b) => a.X * b.X + a.Y * b.Y + a.Z * b.Z;
    public static float Ends(Span<Vec3> all) => all[0].X + all[all.Length - 1].X;
    // A thunk of Mono's cannot take a span.
    public static unsafe float EndsAt(Vec3* all, int count) => Ends(new Span<Vec3>(all, count));

    [MethodImpl(MethodImplOptions.InternalCall)] static extern int HostAdd(int a, int b);

    public static int CallHost(int calls)
    {
        int sum = 0;
        for (int i = 0; i < calls; i++) sum = HostAdd(sum, 1);
        return sum;
    }
}
