// Delegates as C functions, and C functions as delegates.
using System;
using System.Runtime.InteropServices;
using System.Threading;

struct Point { public int X, Y; }

static class Program {
    delegate int Unary(int value);
    delegate string Visitor(string text, [In, Out, MarshalAs(UnmanagedType.LPArray, SizeParamIndex = 2)] int[] items,
        int count, ref Point point, out bool flag);

    [DllImport("peer")] static extern Unary get_twice();
    [DllImport("peer")] static extern bool is_twice(Unary function);
    [DllImport("peer")] static extern int sum_of(Unary function, int count);
    [DllImport("peer")] static extern int finished_sums();
    [DllImport("peer")] static extern int on_new_thread(Unary function);
    [DllImport("peer")] static extern void on_new_stack(IntPtr function, IntPtr then);
    [DllImport("peer")] static extern int visit(Visitor visitor);

    static string Visit(string text, int[] items, int count, ref Point point, out bool flag) {
        GC.Collect();
        items[2] += items.Length;
        point.X += point.Y;
        flag = true;
        return text + "!";
    }

    [DllImport("peer", EntryPoint = "sum_of")] static extern int sum_of_pointer(IntPtr function, int count);

    // Once this is hot, it goes straight to C.
    static string Directly(IntPtr function, IntPtr then) {
        try {
            if (then != IntPtr.Zero) on_new_stack(function, then);
            return sum_of_pointer(function, 3).ToString();
        } catch (InvalidOperationException e) {
            return e.Message;
        }
    }

    static void Main() {
        Unary twice = get_twice();
        Console.WriteLine($"from C: {twice(4)} {is_twice(twice)} {sum_of(twice, 3)}");
        Unary square = n => n * n;
        IntPtr pointer = Marshal.GetFunctionPointerForDelegate(square);
        var again = (Unary)Marshal.GetDelegateForFunctionPointer(pointer, typeof(Unary));
        Console.WriteLine($"round trip: {pointer == Marshal.GetFunctionPointerForDelegate(square)} {again(5)}");
        Console.WriteLine("nested: " + sum_of(n => sum_of(square, n), 3));
        Console.WriteLine("arguments: " + visit(Visit));

        int main = Thread.CurrentThread.ManagedThreadId;
        Console.WriteLine("foreign thread: " + on_new_thread(n => {
            GC.Collect();
            return Thread.CurrentThread.ManagedThreadId == main ? 0 : twice(n);
        }));

        // The functions of dead delegates are used again, and must call their new ones.
        int total = 0;
        for (int i = 0; i < 200; i++) {
            int factor = i;
            total += sum_of(n => n * factor, 1);
            if (i % 20 == 0) GC.Collect();
        }
        Console.WriteLine("short-lived: " + total);

        // An exception goes around C's frames, which run to their end.
        int before = finished_sums(), calls = 0;
        try {
            sum_of(n => { calls++; throw new InvalidOperationException("at " + n); }, 3);
        } catch (InvalidOperationException e) {
            Console.WriteLine($"thrown: {e.Message}, {calls} call, {finished_sums() - before} finished");
        }

        // It also comes from another stack, and outlives a collection on its way.
        Unary fail = n => { throw new InvalidOperationException("at " + n); }, collect = n => { GC.Collect(); return n; };
        try {
            on_new_stack(Marshal.GetFunctionPointerForDelegate(fail), Marshal.GetFunctionPointerForDelegate(collect));
        } catch (InvalidOperationException e) {
            Console.WriteLine("from a coroutine: " + e.Message);
        }

        IntPtr failing = Marshal.GetFunctionPointerForDelegate(fail), collecting = Marshal.GetFunctionPointerForDelegate(collect);
        Unary nesting = n => Directly(failing, IntPtr.Zero).Length;
        IntPtr nested = Marshal.GetFunctionPointerForDelegate(nesting);
        string answers = "";
        for (int i = 0; i < 6; i++)
            answers = $"{Directly(collecting, IntPtr.Zero)}, {Directly(failing, IntPtr.Zero)}, {Directly(failing, collecting)}, {Directly(nested, IntPtr.Zero)}";
        Console.WriteLine("directly: " + answers);
        GC.KeepAlive(nesting);
        GC.KeepAlive(fail);
        GC.KeepAlive(collect);
    }
}
