#if ET6
using OneTypeSystems = ET.UnOrderMultiMap<System.Type, object>;
#endif

namespace ET;

/// <summary>The systems of each entity class, by phase.</summary>
public sealed class TypeSystems
{
    private readonly Dictionary<Type, OneTypeSystems> typeSystemsMap = new();

    public TypeSystems(IEnumerable<ISystemType> systems)
    {
        foreach (ISystemType system in systems)
        {
            typeSystemsMap.TryAdd(system.Type(), new OneTypeSystems());
            PhasesOf(system.Type())!.Add(system.SystemType(), system);
        }
    }

    public List<object>? GetSystems(Type type, Type phase) => PhasesOf(type)?.GetValueOrDefault(phase);

    /// <summary>Calls an entity's systems of one phase, and logs what they throw.</summary>
    public void Run<TPhase>(Entity entity, Action<TPhase, Entity> call)
    {
        List<object>? systems = GetSystems(entity.GetType(), typeof(TPhase));
        if (systems == null)
        {
            return;
        }
        foreach (TPhase system in systems)
        {
            try
            {
                call(system, entity);
            }
            catch (Exception e)
            {
                Log.Error(e);
            }
        }
    }

#if ET6
    private OneTypeSystems? PhasesOf(Type type) => typeSystemsMap.GetValueOrDefault(type);
#else
    private UnOrderMultiMap<Type, object>? PhasesOf(Type type) => typeSystemsMap.GetValueOrDefault(type)?.Map;

    private sealed class OneTypeSystems
    {
        public readonly UnOrderMultiMap<Type, object> Map = new();
    }
#endif
}
