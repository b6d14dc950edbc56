// One step of a particle system, with Vector3 and with a struct of three floats. The two give the same checksum.
using System.Linq;
using System.Numerics;

static class Vectors
{
    const int Count = 1000;

    record struct Plain(float X, float Y, float Z);

    static readonly Vector3[] Places = [.. Enumerable.Range(0, Count).Select(i => new Vector3(i % 7, i % 11, i % 13))];
    static readonly Vector3[] Speeds = [.. Enumerable.Range(0, Count).Select(i => new Vector3(i % 3, i % 5, 1))];
    static readonly Plain[] PlainPlaces = [.. Places.Select(v => new Plain(v.X, v.Y, v.Z))];
    static readonly Plain[] PlainSpeeds = [.. Speeds.Select(v => new Plain(v.X, v.Y, v.Z))];

    static long WithVectors()
    {
        Vector3 sum = Vector3.Zero, gravity = new(0, -2, 0);
        float energy = 0;
        for (int i = 0; i < Count; i++)
        {
            Vector3 speed = Speeds[i] + gravity * 0.5f, place = Places[i] + speed * 0.5f;
            sum += Vector3.Cross(place, speed) - place;
            energy += Vector3.Dot(speed, speed);
        }
        return (long)(sum.X + sum.Y + sum.Z + energy);
    }

    static long WithFloats()
    {
        float sumX = 0, sumY = 0, sumZ = 0, energy = 0;
        for (int i = 0; i < Count; i++)
        {
            Plain from = PlainPlaces[i], before = PlainSpeeds[i];
            float u = before.X + 0 * 0.5f, v = before.Y + -2 * 0.5f, w = before.Z + 0 * 0.5f;
            float x = from.X + u * 0.5f, y = from.Y + v * 0.5f, z = from.Z + w * 0.5f;
            sumX += y * w - z * v - x;
            sumY += z * u - x * w - y;
            sumZ += x * v - y * u - z;
            energy += u * u + v * v + w * w;
        }
        return (long)(sumX + sumY + sumZ + energy);
    }

    static void Main(string[] args)
    {
        Harness.Init(args);
        Harness.Add("particles.vector3", Count, WithVectors);
        Harness.Add("particles.floats", Count, WithFloats);
        Harness.Run();
    }
}
