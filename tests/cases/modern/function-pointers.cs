// Function pointers keep their instantiation, and those to unmanaged methods can be handed to C.
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

unsafe {
    delegate*<int, int, int>[] operations = [&Operations.Add, &Math.Max];
    foreach (var operation in operations) Console.WriteLine(operation(3, 4));
    Console.WriteLine($"{Call<string>()} {Call<Uri>()} {Call<int>()} {Make<Circle>()} {Make<Label<string>>()} {Make<Label<Uri>>()}");

    int* numbers = stackalloc[] { 3, 1, 2 };
    Operations.qsort(numbers, 3, sizeof(int), &Operations.Compare);
    Console.WriteLine($"{numbers[0]}{numbers[1]}{numbers[2]}");
    delegate* unmanaged<double, double> half = &Operations.Half;
    Console.WriteLine(half(5));
}

static unsafe string Call<T>() {
    delegate*<T?, string> name = &Operations.Name<T>;
    return name(default);
}
static unsafe string Make<T>() where T : IMade {
    delegate*<string> make = &T.Make;
    return make();
}

interface IMade { static abstract string Make(); }
class Circle : IMade { public static string Make() => "circle"; }
class Label<T> : IMade { public static string Make() => $"label of {typeof(T).Name}"; }

static unsafe class Operations {
    public static int Add(int a, int b) => a + b;
    public static string Name<T>(T? _) => typeof(T).Name;

    [UnmanagedCallersOnly(CallConvs = [typeof(CallConvCdecl)])]
    public static int Compare(int* a, int* b) => *a - *b;
    [UnmanagedCallersOnly]
    public static double Half(double value) => value / 2;
    [DllImport("libc")]
    public static extern void qsort(void* items, nuint count, nuint size, delegate* unmanaged[Cdecl]<int*, int*, int> compare);
}
