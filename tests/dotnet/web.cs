// An ASP.NET Core application that asks itself over loopback, with and without TLS, and is then told to end.
using System.Diagnostics;
using System.Net;
using System.Net.Http.Json;
using System.Net.WebSockets;
using System.Security.Cryptography;
using System.Security.Cryptography.X509Certificates;
using Microsoft.AspNetCore.Builder;
using Microsoft.AspNetCore.Hosting;
using Microsoft.AspNetCore.Http;
using Microsoft.AspNetCore.Mvc;
using Microsoft.Extensions.DependencyInjection;
using Microsoft.Extensions.Hosting;
using Microsoft.Extensions.Logging;

var certificate = new CertificateRequest("CN=localhost", ECDsa.Create(), HashAlgorithmName.SHA256)
    .CreateSelfSigned(DateTimeOffset.Now.AddDays(-1), DateTimeOffset.Now.AddDays(1));
var builder = WebApplication.CreateBuilder(args);
builder.Logging.SetMinimumLevel(LogLevel.Error);
builder.WebHost.ConfigureKestrel(kestrel =>
{
    kestrel.Listen(IPAddress.Loopback, 0);
    kestrel.Listen(IPAddress.Loopback, 0, options => options.UseHttps(certificate));
});
builder.Services.AddSingleton<List<Todo>>().AddControllers();

var app = builder.Build();
app.UseWebSockets();
app.MapGet("/", () => "Hello");
app.MapGet("/add/{a:int}", (int a, int b) => new { Sum = a + b });
app.MapPost("/todo", (Todo todo, List<Todo> all) => { all.Add(todo); return Results.Created("/todo", all); });
app.Map("/socket", async context =>
{
    using var socket = await context.WebSockets.AcceptWebSocketAsync();
    await socket.SendAsync("hi"u8.ToArray(), WebSocketMessageType.Text, true, default);
    await socket.CloseAsync(WebSocketCloseStatus.NormalClosure, "", default);
});
app.MapControllers();
await app.StartAsync();

var handler = new HttpClientHandler
{
    UseProxy = false,
    ServerCertificateCustomValidationCallback = (_, offered, _, _) => offered!.Thumbprint == certificate.Thumbprint,
};
using var http = new HttpClient(handler) { Timeout = TimeSpan.FromMinutes(5), DefaultRequestVersion = HttpVersion.Version20 };
foreach (string url in app.Urls)
{
    foreach (string path in new[] { "/", "/add/3?b=4", "/add/3", "/none", "/items/5" })
    {
        var response = await http.GetAsync(url + path);
        Console.WriteLine($"{response.Version} {response.StatusCode} {await response.Content.ReadAsStringAsync()}");
    }
    Console.WriteLine(await (await http.PostAsJsonAsync(url + "/todo", new Todo("x", true))).Content.ReadAsStringAsync());
}
var client = new ClientWebSocket { Options = { Proxy = null } };
await client.ConnectAsync(new Uri(app.Urls.First().Replace("http", "ws") + "/socket"), default);
Console.WriteLine((await client.ReceiveAsync(new byte[9], default)).Count);
await client.CloseAsync(WebSocketCloseStatus.NormalClosure, "", default);

Process.Start("sh", ["-c", $"kill -TERM {Environment.ProcessId}"]);
await app.WaitForShutdownAsync();
Console.WriteLine("stopped");

public record Todo(string Name, bool Done);

[ApiController, Route("items")]
public class ItemsController : ControllerBase
{
    [HttpGet("{id}")] public Todo Get(int id) => new($"item {id}", false);
}
