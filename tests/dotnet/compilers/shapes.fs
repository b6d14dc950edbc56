module Shapes

open Microsoft.FSharp.Reflection

[<Measure>] type cm

type Shape =
    | Circle of radius: float<cm>
    | Rectangle of width: float<cm> * height: float<cm>

type Part = { Name: string; Shape: Shape; Spare: int option }

let area = function
    | Circle radius -> 3.0 * radius * radius
    | Rectangle(width, height) -> width * height

let (|Small|Large|) shape = if area shape < 10.0<cm^2> then Small else Large

let rec isEven n = if n = 0 then true else isOdd (n - 1)
and isOdd n = if n = 0 then false else isEven (n - 1)

[<EntryPoint>]
let main _ =
    let parts =
        [ { Name = "wheel"; Shape = Circle 2.0<cm>; Spare = Some 1 }
          { Name = "door"; Shape = Rectangle(1.5<cm>, 4.0<cm>); Spare = None } ]
    for part in List.sort parts do
        printfn "%-6s %6.2f %s %A" part.Name (area part.Shape) (match part.Shape with Small -> "small" | Large -> "large") part
    printfn "%A" (FSharpType.GetUnionCases typeof<Shape> |> Array.map (fun case -> case.Name))
    printfn "%A" (Map.ofSeq (seq { for n in 1..3 -> n, pown 2I (40 * n) }))
    printfn "%A %b" <@ fun x -> x + 1 @> (isEven 1_000_000)
    [ for n in 1..4 -> async { return n * n } ] |> Async.Parallel |> Async.RunSynchronously |> printfn "%A"
    printfn "%d" (task { return 42 }).Result
    0
