// A reference may name a method through a class that inherits it, in the type parameters of that class.
.assembly extern mscorlib { .publickeytoken = (B7 7A 5C 56 19 34 E0 89) .ver 4:0:0:0 }
.assembly 'inherited-method-reference' { }

.class Map<K, V> extends [mscorlib]System.Object {
  .method public static string Put(!K key, !V item) { ldstr "key, item" ret }
  .method public static string Put(!V item, !K key) { ldstr "item, key" ret }
  .method public static string Find<R>(!K key, !!R otherwise) { ldstr "find" ret }
}
.class Flipped<A, B> extends class Map<!B, !A> { }

.method static void Main() {
  .entrypoint
  ldnull ldnull call string class Flipped<string, object>::Put(!1, !0)
  call void [mscorlib]System.Console::WriteLine(string)
  ldnull ldnull call string class Flipped<string, object>::Put(!0, !1)
  call void [mscorlib]System.Console::WriteLine(string)
  ldc.i4.1 ldnull call string class Flipped<string, int32>::Find<object>(!1, !!0)
  call void [mscorlib]System.Console::WriteLine(string)
  ret
}
