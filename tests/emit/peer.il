// What peer.cs is compiled against. The tests declare an assembly of this name in its place.
.assembly extern mscorlib {}
.assembly opcodes {}

.class public Declared extends [mscorlib]System.Object
{
    .method public static int32 Twice(int32) { ldnull throw }
}
