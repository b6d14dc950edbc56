// Handlers in the forms that C# cannot write: fault, several handlers and filters by hand, a leave that empties the
// stack or crosses several blocks, and a thrown object that is no exception.
.assembly extern mscorlib { .publickeytoken = (B7 7A 5C 56 19 34 E0 89) .ver 4:0:0:0 }
.assembly 'handlers' { }

.method static void Show(int32 got, string what) noinlining {
  ldstr "{0}: {1}" ldarg what ldarg got box int32
  call void [mscorlib]System.Console::WriteLine(string, object, object) ret
}

.method static void Say(string) { ldarg.0 call void [mscorlib]System.Console::WriteLine(string) ret }
.method static void Fail() noinlining { newobj instance void [mscorlib]System.FormatException::.ctor() throw }

.method static void Fault(bool fails) noinlining {
  .try {
    .try { ldarg fails brfalse fine call void Fail() fine: leave done }
    fault { ldstr "fault" call void Say(string) endfault }
  } catch [mscorlib]System.FormatException { pop ldstr "caught after the fault" call void Say(string) leave done }
done: ret
}

// Each handler appends its digit.
.method static int32 Leave(int32 way) noinlining {
  .locals init (int32 trail)
  .try {
    .try {
      ldc.i4.7 ldstr "left on the stack" ldarg way switch (near, far) leave.s farther
    near: leave.s between
    far: leave done
    } finally { ldloc trail ldc.i4 10 mul ldc.i4.1 add stloc trail endfinally }
  between: ldloc trail ldc.i4 10 mul ldc.i4.2 add stloc trail leave done
  } finally {
    .try { ldloc trail ldc.i4 10 mul ldc.i4.3 add stloc trail leave inner }
    finally { ldloc trail ldc.i4 10 mul ldc.i4.4 add stloc trail endfinally }
  inner: ldarg way brtrue second endfinally
  second: ldloc trail ldc.i4 10 mul ldc.i4.5 add stloc trail endfinally
  }
farther: ldloc trail neg ret
done: ldloc trail ret
}

// A catch may leave to the start of its own try block.
.method static int32 Retry() noinlining {
  .locals init (int32 tries)
  nop
again:
  .try { ldloc tries ldc.i4.1 add dup stloc tries ldc.i4.3 bge fine call void Fail() fine: leave done }
  catch [mscorlib]System.FormatException { pop leave again }
done: ldloc tries ret
}

.method static int32 Filters(int32 wanted) noinlining {
  .locals init (int32 trail)
body: call void Fail() leave done
failed: ldloc trail ldc.i4 10 mul ldc.i4 9 add stloc trail endfault
first: pop ldloc trail ldc.i4 10 mul ldc.i4.1 add stloc trail ldarg wanted ldc.i4.1 ceq endfilter
firstHandler: pop leave done
second: isinst [mscorlib]System.FormatException brfalse no
  ldloc trail ldc.i4 10 mul ldc.i4.2 add stloc trail ldarg wanted ldc.i4.2 ceq br decided
no: ldc.i4.0
decided: endfilter
secondHandler: pop leave done
last: pop ldloc trail neg stloc trail leave done
done: ldloc trail ret
  .try body to failed fault handler failed to first
  .try body to first filter first handler firstHandler to second
  .try body to first filter second handler secondHandler to last
  .try body to first catch [mscorlib]System.Object handler last to done
}

.method static void Main() {
  .entrypoint
  .maxstack 16
  ldc.i4.0 call void Fault(bool)
  ldc.i4.1 call void Fault(bool)
  ldc.i4.0 call int32 Leave(int32) ldstr "leave 0" call void Show(int32, string)
  ldc.i4.1 call int32 Leave(int32) ldstr "leave 1" call void Show(int32, string)
  ldc.i4.2 call int32 Leave(int32) ldstr "leave 2" call void Show(int32, string)
  call int32 Retry() ldstr "tries" call void Show(int32, string)
  ldc.i4.1 call int32 Filters(int32) ldstr "filters 1" call void Show(int32, string)
  ldc.i4.2 call int32 Filters(int32) ldstr "filters 2" call void Show(int32, string)
  ldc.i4.3 call int32 Filters(int32) ldstr "filters 3" call void Show(int32, string)
  .try {
    .try { ldstr "a string" throw }
    catch [mscorlib]System.Object { pop rethrow }
  } catch [mscorlib]System.Object { pop ldstr "anything can be thrown" call void Say(string) leave next }
next:
  .try { ldnull throw }
  catch [mscorlib]System.NullReferenceException { pop ldstr "except null" call void Say(string) leave done }
done:
  ret
}
