Option Infer On
Imports System
Imports System.Collections.Generic
Imports System.Linq
Imports System.Threading.Tasks

Public Structure Item
    Public Name As String
    Public Price As Decimal
    Public Bought As Date
End Structure

Module Stock
    Event Counted(total As Decimal)

    Iterator Function Items() As IEnumerable(Of Item)
        Yield New Item With {.Name = "tea", .Price = 3.5D, .Bought = #3/14/2026#}
        Yield New Item With {.Name = "cup", .Price = 12.99D, .Bought = #4/1/2026#}
    End Function

    Async Function Total() As Task(Of Decimal)
        Await Task.Yield()
        Return Aggregate item In Items() Into Sum(item.Price)
    End Function

    Sub Main()
        AddHandler Counted, Sub(sum) Console.WriteLine($"total {sum * 100:F0} {2 ^ 10}")
        For Each line In From item In Items() Order By item.Name Select item.Name, item.Bought.Month
            Console.WriteLine(line)
        Next
        Dim late As Object = "bound late"
        Console.WriteLine(late.ToUpper().Length)
        RaiseEvent Counted(Total().Result)
    End Sub
End Module
