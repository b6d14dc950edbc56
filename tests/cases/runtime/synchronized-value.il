// A value has no lock, so an instance method of a struct cannot be synchronized.
.assembly extern mscorlib { .publickeytoken = (B7 7A 5C 56 19 34 E0 89) .ver 4:0:0:0 }
.assembly 'synchronized-value' { }

.class sealed sequential Gate extends [mscorlib]System.ValueType {
  .field int32 state
  .method public instance void Pass() synchronized { ret }
}

.method static void Use() noinlining {
  .locals init (valuetype Gate gate)
  ldloca gate call instance void Gate::Pass()
  ret
}

.method static void Main() {
  .entrypoint
  .try { call void Use() leave done }
  catch [mscorlib]System.TypeLoadException {
    pop ldstr "refused" call void [mscorlib]System.Console::WriteLine(string) leave done
  }
done:
  ret
}
