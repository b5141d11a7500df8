namespace ET;

public static class EntityHelper
{
    public static Scene Scene(this Entity entity) => entity.Domain;

    public static Fiber Fiber(this Entity entity) => entity.Domain.Fiber;

    public static Scene Root(this Entity entity) => entity.Domain.Fiber.Root;
}
