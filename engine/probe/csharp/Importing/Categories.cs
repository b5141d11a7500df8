using System;
using System.Collections.Generic;
using System.Linq;
using System.Runtime.CompilerServices;

namespace Etctl.Importing;

/// <summary>What kind of C# type a form has. import_facts.go has the same list.</summary>
internal enum Category : byte
{
    Primitive, Enum, Nullable, List, Dictionary, Tuple, Struct, Class, Entity, Other,
}

/// <summary>A type inside another, with the word before "Serializer" in the property by which the outer one's serializer gives its own.</summary>
internal readonly record struct Part(Type Type, string Role);

internal static class Categories
{
    public static Category Of(Type type, Type entity) => type switch
    {
        { IsEnum: true } => Category.Enum,
        _ when type.IsPrimitive || type == typeof(string) => Category.Primitive,
        _ when Nullable.GetUnderlyingType(type) != null => Category.Nullable,
        _ when type.IsAssignableTo(entity) => Category.Entity,
        { IsValueType: true } => Category.Struct,
        { IsArray: true, IsSZArray: false } or { IsPointer: true } or { Namespace: "MongoDB.Bson" } => Category.Other,
        _ when KeyAndValueOf(type) != null => Category.Dictionary,
        _ when ItemOf(type) != null => Category.List,
        _ when type.IsAssignableTo(typeof(ITuple)) => Category.Tuple,
        { FullName: GameCode.ObjectClass } => Category.Other,
        _ when IsFrameworks(type) || type.IsAssignableTo(typeof(Delegate)) => Category.Other,
        _ => Category.Class,
    };

    public static bool IsFrameworks(Type type) => type.Namespace?.Split('.')[0] is "System" or "Microsoft" or "MongoDB";

    public static IEnumerable<Part> PartsOf(Type type, Category category) => category switch
    {
        Category.Enum => new[] { new Part(Enum.GetUnderlyingType(type), "") },
        Category.Nullable => new[] { new Part(Nullable.GetUnderlyingType(type)!, "Value") },
        Category.List => new[] { new Part(ItemOf(type)!, "Item") },
        Category.Dictionary => KeyAndValueOf(type)!.Select((part, i) => new Part(part, i == 0 ? "Key" : "Value")),
        Category.Tuple => type.GetGenericArguments().Select((part, i) => new Part(part, $"Item{i + 1}")),
        _ => Enumerable.Empty<Part>(),
    };

    private static Type? ItemOf(Type type) => ArgumentsOf(type, typeof(IEnumerable<>))?[0];

    private static Type[]? KeyAndValueOf(Type type) => ArgumentsOf(type, typeof(IDictionary<,>)) ?? ArgumentsOf(type, typeof(IReadOnlyDictionary<,>));

    private static Type[]? ArgumentsOf(Type type, Type genericInterface) => type.GetInterfaces().Prepend(type)
        .FirstOrDefault(found => found.IsGenericType && found.GetGenericTypeDefinition() == genericInterface)?.GetGenericArguments();
}
