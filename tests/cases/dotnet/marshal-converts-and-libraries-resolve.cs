// Marshal, the search for a native library, safe handles, and errno as a program reads it itself.
using System.Runtime.InteropServices;
using System.Runtime.Loader;

static void Show(string what, Func<object?> work)
{
    try { Console.WriteLine($"{what}: {work()}"); }
    catch (Exception error) { Console.WriteLine($"{what}: {error.GetType().Name}"); }
}

Show("sizes", () => (Marshal.SizeOf<Entry>(), Marshal.SizeOf<Point>(), Marshal.SizeOf<bool>(), Marshal.SizeOf<char>(), Marshal.SizeOf<Guid>(), Marshal.OffsetOf<Entry>("Place")));
Show("no layout", () => Marshal.SizeOf(new object()));
Show("no field", () => Marshal.OffsetOf<Entry>("Absent"));
nint block = Marshal.AllocHGlobal(Marshal.SizeOf<Entry>());
Marshal.StructureToPtr(new Entry { IsSet = true, Name = "naïve", Code = "abcdefghij", Place = new(3, 4), Marks = [1, 2, 3] }, block, false);
var back = Marshal.PtrToStructure<Entry>(block);
Show("round trip", () => (back.IsSet, back.Name, back.Code, back.Place, back.Marks.Sum(mark => mark), Marshal.PtrToStringUTF8(Marshal.ReadIntPtr(block, 8))));
Marshal.StructureToPtr(back with { Name = "other" }, block, true);
Show("replaced", () => Marshal.PtrToStructure<Entry>(block).Name);
Marshal.DestroyStructure<Entry>(block);
Marshal.StructureToPtr(new Point(5, 6), block, false);
var pair = new Pair();
Marshal.PtrToStructure(block, pair);
Show("blittable", () => (Marshal.PtrToStructure<Point>(block), pair.Second));
Show("not a structure", () => { Marshal.StructureToPtr(new List<int>[1], block, false); return 0; });
Marshal.FreeHGlobal(block);

foreach (uint status in new uint[] { 0, 0x80070057, 0x80004001, 0x80070002, 0x80131509, 0x80131620, 0x8007000E, 0x80004005 })
    Show($"{status:X8}", () => Marshal.GetExceptionForHR((int)status) is { } error ? $"{error.GetType().Name} {error.HResult:X8}" : "none");

Compare compare = (in int left, in int right) => right - left;
nint function = Marshal.GetFunctionPointerForDelegate(compare);
int[] numbers = [3, 9, 1, 5];
C.qsort(numbers, 4, 4, function);
Show("callback", () => (string.Join(' ', numbers), ReferenceEquals(Marshal.GetDelegateForFunctionPointer<Compare>(function), compare)));
Show("blittable calls", () => (C.abs(-7), C.frexp(48, out int exponent), exponent, C.fmaf(2, 3, 0.5f), C.div(-17, 5), C.htons(0x1234), C.getpid() == Environment.ProcessId));

Marshal.SetLastSystemError(0);
C.close(-1);
int errno = Marshal.GetLastSystemError();
Show("errno", () => errno);
using (var file = C.fopen("/dev/null", "r")) Show("safe handle", () => (file.IsInvalid, C.fgetc(file)));
Show("closed", () => CFile.Closed);

AssemblyLoadContext.Default.ResolvingUnmanagedDll += (_, name) => name == "by-event" ? NativeLibrary.Load("libc.so.6") : 0;
NativeLibrary.SetDllImportResolver(typeof(C).Assembly, (name, _, path) =>
{
    if (name.StartsWith("by-")) Console.WriteLine($"asked for {name} ({path})");
    return name == "by-resolver" ? NativeLibrary.GetMainProgramHandle() : 0;
});
Show("resolved", () => (C.toupper('a'), C.tolower('A')));
Show("prelink", () => { Marshal.Prelink(typeof(C).GetMethod(nameof(C.absent))!); return 0; });
nint math = NativeLibrary.Load("libm.so.6", typeof(C).Assembly, null);
Show("export", () => Marshal.GetDelegateForFunctionPointer<Unary>(NativeLibrary.GetExport(math, "cbrt"))(8));
Show("no export", () => NativeLibrary.GetExport(math, "absent"));
NativeLibrary.Free(math);
Show("no library", () => NativeLibrary.Load("libabsent.so"));

delegate int Compare(in int left, in int right);
delegate double Unary(double value);
record struct Point(int X, int Y);
[StructLayout(LayoutKind.Sequential)] class Pair { public int First = 0, Second = 0; }
struct Entry
{
    public bool IsSet;
    public string Name;
    [MarshalAs(UnmanagedType.ByValTStr, SizeConst = 5)] public string Code;
    public Point Place;
    [MarshalAs(UnmanagedType.ByValArray, SizeConst = 3)] public short[] Marks;
}
class CFile() : SafeHandle(0, true)
{
    public static int Closed;
    public override bool IsInvalid => handle == 0;
    protected override bool ReleaseHandle() { Closed++; return C.fclose(handle) == 0; }
}
static class C
{
    [DllImport("libc")] public static extern void qsort(int[] items, nuint count, nuint size, nint compare);
    [DllImport("libc")] public static extern int abs(int value);
    [DllImport("libc")] public static extern Point div(int number, int by);
    [DllImport("libc")] public static extern ushort htons(ushort value);
    [DllImport("libc"), SuppressGCTransition] public static extern int getpid();
    [DllImport("libc")] public static extern int close(int descriptor);
    [DllImport("libc")] public static extern CFile fopen(string path, string mode);
    [DllImport("libc")] public static extern int fgetc(CFile file);
    [DllImport("libc")] public static extern int fclose(nint file);
    [DllImport("libc")] public static extern void absent();
    [DllImport("libm.so.6")] public static extern double frexp(double value, out int exponent);
    [DllImport("libm.so.6")] public static extern float fmaf(float x, float y, float z);
    [DllImport("by-resolver"), DefaultDllImportSearchPaths(DllImportSearchPath.SafeDirectories)] public static extern int toupper(int letter);
    [DllImport("by-event")] public static extern int tolower(int letter);
}
