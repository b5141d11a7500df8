using System;
using System.Collections.Generic;
using System.Linq;
using Etctl.Recording;
using Etctl.Rewriting;

namespace Etctl.Importing;

/// <summary>Reports every class that ET could call or find by an attribute, whether or not its tables will have it.</summary>
internal static class Callees
{
    /// <summary>
    /// Returns the classes whose constructors throw. ET's builder would stop at the first of them and not say which
    /// it was, so each is tried here. That also tells etctl which one hangs or ends the process.
    /// </summary>
    public static HashSet<Type> Report(IEnumerable<Type> types)
    {
        var unbuildable = new HashSet<Type>();
        foreach (Type type in types.Where(type => type.IsClass && !type.IsAbstract))
        {
            List<Type> interfaces = type.GetInterfaces().Where(IsEts).ToList();
            bool isInTables = interfaces.Any(found => found.Name is "ISystemType" or "IEvent" or "IInvoke");
            bool isHandler = interfaces.Any(found => found.Name is "ITimer" or "IMHandler" or "IMActorHandler" or "IMessageSessionHandler");
            List<string> attributes = EtsAttributesOf(type);
            if (!isInTables && !isHandler && attributes.Count == 0)
            {
                continue;
            }

            SourceLine line = UserCode.Find(type);
            Facts.Send(Fact.Callee, record => record.Text(Names.Of(type)).Text(Names.Of(type.BaseType!))
                .Texts(interfaces.ConvertAll(Names.Of)).Texts(attributes).Flag(type.IsGenericType).Text(line.File).Int(line.Number));
            if (isInTables && !type.IsGenericType && !CanConstruct(type))
            {
                unbuildable.Add(type);
            }
        }

        return unbuildable;
    }

    private static bool IsEts(Type type) => type.Namespace is "ET" or "ET.Server";

    /// <summary>Lists those that derive from BaseAttribute, by which ET finds a class. Their constructors do not run.</summary>
    private static List<string> EtsAttributesOf(Type type) => GameCode.LineageOf(type)
        .TakeWhile(level => !Categories.IsFrameworks(level))
        .SelectMany(level => level.CustomAttributes)
        .Select(mark => mark.AttributeType)
        .Where(attribute => GameCode.LineageOf(attribute).Any(level => level.FullName == "ET.BaseAttribute"))
        .Select(Names.Of)
        .Distinct()
        .ToList();

    private static bool CanConstruct(Type type)
    {
        Facts.Send(Fact.Constructing, record => record.Text(Names.Of(type)));
        try
        {
            Activator.CreateInstance(type);
            return true;
        }
        catch (Exception failure)
        {
            Facts.Failed(Activity.Constructing, Names.Of(type), failure);
            return false;
        }
        finally
        {
            Facts.Send(Fact.Constructing, record => record.Text(null));
        }
    }
}
