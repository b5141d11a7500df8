#nullable disable
#if !ET8
using MongoDB.Bson;
#endif
#if ET6
using TransferRequestBase = ET.AMActorHandler<ET.Stage, ET.TransferRequest>;
#elif ET7
using TransferRequestBase = ET.Server.AMActorHandler<ET.Stage, ET.TransferRequest>;
#else
using TransferRequestBase = ET.MessageHandler<ET.Stage, ET.TransferRequest>;
#endif

namespace ET;

/// <summary>Moves a hero as ET moves a unit: one document for it, and one for each component that is marked ITransfer.</summary>
public static class TransferHelper
{
    public static async ETTask Transfer(Hero unit, Stage destination)
    {
        byte[] document = unit.ToBson(); // fault transfer-component: lost-on-save
        var request = new TransferRequest(document, new List<byte[]>());
        foreach (Entity component in unit.Components.Values)
        {
            if (component is ITransfer)
            {
                request.Components.Add(component.ToBson()); // fault transfer-children: lost-on-save
            }
        }
#if !ET6
        unit.Dispose();
#endif

        // Here ET locks the unit's location.
        await destination.Timers().WaitAsync(1);
        Messages.ToActor(destination, request);
#if ET6

        // ET 6 keeps the old unit until the new one has arrived.
        await destination.Timers().WaitAsync(2);
        unit.Dispose();
#endif
    }

#if ET6
    public static T Read<T>(byte[] document) => MongoHelper.FromBson<T>(document);
#else
    public static T Read<T>(byte[] document) => MongoHelper.Deserialize<T>(document);
#endif
}

public sealed class TransferRequestHandler : TransferRequestBase
{
    protected override async ETTask Run(Stage entity, TransferRequest message)
    {
        Hero unit = TransferHelper.Read<Hero>(message.Unit);
        entity.AddChild(unit);
        foreach (byte[] document in message.Components)
        {
            unit.AddComponent(TransferHelper.Read<Entity>(document));
        }
        unit.AddComponent<Pathing>().Mesh = "harbor";
        await entity.Timers().WaitAsync(1);
        unit.AddComponent<Vision>().Range = 9;
    }
}
