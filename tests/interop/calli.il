// `calli` with an unmanaged signature.
.assembly extern mscorlib {}
.assembly 'calli' {}

.method static pinvokeimpl("peer" cdecl) native int get_twice() preservesig {}

.method static void Main()
{
    .entrypoint
    ldc.i4 21
    call native int get_twice()
    calli unmanaged cdecl int32(int32)
    call void [mscorlib]System.Console::WriteLine(int32)
    ret
}
