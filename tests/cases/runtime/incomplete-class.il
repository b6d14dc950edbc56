// A class that can have instances must implement its interfaces, even the methods that nobody calls.
.assembly extern mscorlib { .publickeytoken = (B7 7A 5C 56 19 34 E0 89) .ver 4:0:0:0 }
.assembly 'incomplete-class' { }

.class interface abstract IDoor<T> {
  .method public abstract virtual newslot instance void Open(!T key) { }
}
.class abstract Frame extends [mscorlib]System.Object implements class IDoor<string> {
  .method public specialname rtspecialname instance void .ctor() { ret }
}
.class Whole extends Frame implements class IDoor<string> {
  .method public specialname rtspecialname instance void .ctor() { ret }
  .method public virtual newslot instance void Open(string key) { ret }
}
.class Heir extends Frame {
  .method public specialname rtspecialname instance void .ctor() { ret }
}
.class WrongKey<T> extends [mscorlib]System.Object implements class IDoor<!T> {
  .method public specialname rtspecialname instance void .ctor() { ret }
  .method public virtual newslot instance void Open(int32 key) { ret }
}

.method static object MakeWhole() noinlining { newobj instance void Whole::.ctor() ret }
.method static object MakeHeir() noinlining { newobj instance void Heir::.ctor() ret }
.method static object MakeWrongKey<T>() noinlining { newobj instance void class WrongKey<!!T>::.ctor() ret }

.method static void Try(int32 which) noinlining {
  .try {
    ldarg which switch (whole, heir)
    call object MakeWrongKey<string>() br show
  whole:
    call object MakeWhole() br show
  heir:
    call object MakeHeir()
  show:
    call void [mscorlib]System.Console::WriteLine(object) leave done
  } catch [mscorlib]System.TypeLoadException {
    pop ldstr "refused" call void [mscorlib]System.Console::WriteLine(string) leave done
  }
done:
  ret
}

.method static void Main() {
  .entrypoint
  ldc.i4.0 call void Try(int32)
  ldc.i4.1 call void Try(int32)
  ldc.i4.2 call void Try(int32)
  ret
}
