// Under DisableRuntimeMarshalling every value crosses as it is, and what would need converting is refused.
// Expected output from .NET.
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
[assembly: DisableRuntimeMarshalling]

unsafe class Program {
    struct Mixed { public bool Flag; [MarshalAs(UnmanagedType.Bool)] public bool Other; public char Letter; }
    struct Named { public string Name; }
    delegate int OnChar(char letter);

    [DllImport("libc", EntryPoint = "abs")] static extern int Marked([MarshalAs(UnmanagedType.U1)] char letter);
    [DllImport("libc", EntryPoint = "abs")] static extern int OfStruct(Mixed mixed);
    [DllImport("libc", EntryPoint = "abs")] static extern int OfString(string text);
    [DllImport("libc", EntryPoint = "abs")] static extern int OfVariable(ref int number);
    [DllImport("libc", EntryPoint = "abs")] static extern int OfArray(int[] numbers);
    [DllImport("libc", EntryPoint = "abs")] static extern int OfNamed(Named named);
    [DllImport("libc", EntryPoint = "abs")] static extern int OfDate(DateTime date);
    [DllImport("libc", EntryPoint = "abs", SetLastError = true)] static extern int WithError(int number);
    [DllImport("libc", EntryPoint = "abs", PreserveSig = false)] static extern void WithStatus(int number);
    [DllImport("libc")] static extern nint dlsym(nint library, byte* name);

    static void Show(string label, Func<object> row) {
        try { Console.WriteLine(label + ": " + row()); } catch (Exception e) { Console.WriteLine(label + ": " + e.GetType().Name); }
    }

    static void Main() {
        byte* name = stackalloc byte[] { (byte)'a', (byte)'b', (byte)'s', 0 };
        nint abs = dlsym(0, name);
        Show("marked", () => Marked('\u4e2d'));
        Show("struct", () => OfStruct(new Mixed { Flag = true, Other = true, Letter = '\u0102' }).ToString("x"));
        Show("delegate", () => Marshal.GetDelegateForFunctionPointer<OnChar>(abs)('\u4e2d'));
        Show("pointer", () => ((delegate* unmanaged[Cdecl]<char, int>)abs)('\u4e2d'));
        Show("callback", () => {
            OnChar callback = letter => letter + 1;
            int result = ((delegate* unmanaged[Cdecl]<int, int>)Marshal.GetFunctionPointerForDelegate(callback))(0x4e2d);
            GC.KeepAlive(callback);
            return result;
        });
        Show("string", () => OfString("x"));
        Show("variable", () => { int number = 0; return OfVariable(ref number); });
        Show("array", () => OfArray([1]));
        Show("reference in a struct", () => OfNamed(default));
        Show("automatic layout", () => OfDate(default));
        Show("error", () => WithError(1));
        Show("status", () => { WithStatus(1); return 0; });
        Show("Marshal still converts", () => Marshal.SizeOf<Mixed>());
    }
}
