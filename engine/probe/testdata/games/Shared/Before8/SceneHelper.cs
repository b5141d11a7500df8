namespace ET;

public static class SceneHelper
{
    public static Scene DomainScene(this Entity entity) => entity.Domain;
}
