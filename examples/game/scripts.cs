// The scripts of the game. Change them while it runs, and then run scripts/build-assemblies.
using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;
using System.Threading.Tasks;

// What the engine offers.

public struct Vector2 { public float X, Y; }

public struct Entity { public Vector2 Position, Velocity; }

[AttributeUsage(AttributeTargets.Class)]
public sealed class ComponentAttribute : Attribute
{
    // Components with lower numbers are updated first.
    public int Order { get; set; }
}

public abstract class Script
{
    public virtual void Start() { }
    public virtual void Update(Span<Entity> entities, float seconds) { }
}

public static class Engine
{
    public static extern int Frame { [MethodImpl(MethodImplOptions.InternalCall)] get; }

    [MethodImpl(MethodImplOptions.InternalCall)] public static extern Task NextFrame();
    [MethodImpl(MethodImplOptions.InternalCall)] public static extern void Log(string message);
}

// Each of these owns a value of the engine's.
public sealed class Sound
{
    [MethodImpl(MethodImplOptions.InternalCall)] public static extern Sound Load(string name);
    [MethodImpl(MethodImplOptions.InternalCall)] public extern void Play();
}

// The game.

[Component(Order = 1)]
public class Gravity : Script
{
    public override void Update(Span<Entity> entities, float seconds)
    {
        for (int i = 0; i < entities.Length; i++) entities[i].Velocity.Y -= 9.8f * seconds;
    }
}

[Component(Order = 2)]
public class Motion : Script
{
    public int Bounces;

    public override void Update(Span<Entity> entities, float seconds)
    {
        for (int i = 0; i < entities.Length; i++)
        {
            ref Entity entity = ref entities[i];
            entity.Position.X += entity.Velocity.X * seconds;
            entity.Position.Y += entity.Velocity.Y * seconds;
            if (entity.Position.Y < 0 && entity.Velocity.Y < 0)
            {
                entity.Velocity.Y *= -0.9f;
                Bounces++;
            }
        }
    }
}

// It makes garbage at each frame, which the engine collects between them.
[Component(Order = 3)]
public class Radar : Script
{
    class Blip { public Vector2 Position; }

    List<Blip> blips;

    public override void Update(Span<Entity> entities, float seconds)
    {
        blips = new List<Blip>();
        for (int i = 0; i < entities.Length; i++)
            if (entities[i].Position.Y < 10) blips.Add(new Blip { Position = entities[i].Position });
    }
}

[Component(Order = 4)]
public class Countdown : Script
{
    public override async void Start()
    {
        var bell = Sound.Load("bell");
        for (int count = 3; count > 0; count--)
        {
            await Wait(60);
            Engine.Log("countdown " + count);
        }
        bell.Play();
    }

    static async Task Wait(int frames)
    {
        for (int i = 0; i < frames; i++) await Engine.NextFrame();
    }
}

[Component(Order = 5)]
public class Clumsy : Script
{
    int updates;

    public override void Update(Span<Entity> entities, float seconds)
    {
        updates++;
#if MENDED
        if (Engine.Frame == 160) Engine.Log("Clumsy is mended, after " + updates + " updates in all");
#else
        if (Engine.Frame == 100) entities[entities.Length].Position.X = 0;
#endif
    }
}

[Component(Order = 6)]
public class Stubborn : Script
{
    public override void Update(Span<Entity> entities, float seconds)
    {
        while (Engine.Frame == 200) { }
    }
}
