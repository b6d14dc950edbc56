// Arrays of several dimensions and with lower bounds: their shapes, their elements and the checks on both.
using System;

struct Cell { public byte mark; public string text; }

static class Program
{
    static void Try(string what, Func<object> action)
    {
        try { Console.WriteLine(what + ": " + action()); }
        catch (Exception e) { Console.WriteLine(what + ": " + e.GetType().Name); }
    }

    static T[,] Diagonal<T>(T value) => new[,] { { value, default(T) }, { default(T), value } };

    static void Main()
    {
        int[,] grid = { { 1, 2, 3 }, { 4, 5, 6 } };
        grid[1, 0] *= 10;
        foreach (int n in grid) Console.Write(n + " ");
        Console.WriteLine($"in {grid.GetType()} of {grid.Length}: {grid.Rank} {grid.GetLength(0)} {grid.GetLength(1)}");

        var cube = new double[2, 3, 4];
        cube[1, 2, 3] = 1.5;
        cube.SetValue(2.5, 0, 1, 2);
        Console.WriteLine(
            $"{cube.GetValue(1, 2, 3)} {cube[0, 1, 2]} {cube[1, 1, 1]} {((double[,,])cube.Clone())[1, 2, 3]}");

        var cells = new Cell[2, 2];
        cells[1, 0].text = new string('c', 2);
        cells[1, 0].mark = 7;
        cells[0, 1] = cells[1, 0];
        GC.Collect();
        Console.WriteLine($"{cells[0, 1].text} {cells[0, 1].mark} {cells[1, 1].mark}");

        var years = (long[,])Array.CreateInstance(typeof(long), new[] { 2, 3 }, new[] { 2000, -1 });
        years[2001, -1] = 42;
        Console.WriteLine($"{years[2001, -1]} {years.GetLowerBound(1)} {years.GetUpperBound(0)}");
        Array shifted = Array.CreateInstance(typeof(int), new[] { 2 }, new[] { 5 });
        Console.WriteLine($"{shifted.GetType()} {shifted is int[]} {shifted.GetValue(6)}");

        Console.WriteLine($"{Diagonal("s").GetType()} {Diagonal("s")[1, 1]} {Diagonal<object>(1).GetType()}");
        Console.WriteLine($"{Diagonal(2L).GetType()} {Diagonal(2L)[0, 1]} {new int[1][,].GetType()}");

        int negative = -1;
        object[,] words = new string[1, 1];
        Try("past a row", () => grid[0, 3]);
        Try("past the rows", () => grid[2, 0]);
        Try("negative index", () => grid[1, negative]);
        Try("below the bound", () => years[1999, 0]);
        Try("negative length", () => new int[1, negative]);
        Try("empty", () => new int[0, 5].Length);
        Try("null", () => ((int[,])null)[0, 0]);
        Try("fitting store", () => words[0, 0] = "text");
        Try("wrong store", () => words[0, 0] = 1);
        Try("wrong rank", () => (int[,,])(object)grid);
    }
}
