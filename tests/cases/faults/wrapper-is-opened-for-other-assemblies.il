// An assembly that does not ask for wrappers sees the object inside one, whoever made it. Expected output from .NET.
.assembly extern mscorlib {}
.assembly 'wrapper-is-opened-for-other-assemblies' {}
.class Program extends [mscorlib]System.Object {
  .method static void Main() { .entrypoint
    .try {
      .try { ldstr "thrown" throw }
      catch [mscorlib]System.Exception { call void [mscorlib]System.Console::WriteLine(object) leave second }
      catch [mscorlib]System.Object { pop rethrow }
    }
    catch [mscorlib]System.String { call void [mscorlib]System.Console::WriteLine(object) leave second }
    second: nop
    .try {
      ldstr "wrapped"
      newobj instance void [mscorlib]System.Runtime.CompilerServices.RuntimeWrappedException::.ctor(object)
      throw
    }
    filter { call void [mscorlib]System.Console::WriteLine(object) ldc.i4.1 endfilter }
    { call void [mscorlib]System.Console::WriteLine(object) leave end }
    end: ret
  }
}
