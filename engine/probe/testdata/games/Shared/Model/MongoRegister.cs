#if !ET7
namespace ET;

public static class MongoRegister
{
    public static void Init() => StoredTypes.Register();
}
#endif
