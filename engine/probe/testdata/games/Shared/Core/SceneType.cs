namespace ET;

#if ET8
[Flags]
public enum SceneType : long
{
    None = 0,
    Main = 1,
    Gate = 2,
    Map = 4,
    All = long.MaxValue,
}
#else
public enum SceneType
{
    None = -1,
    Process,
    Gate,
    Map,
}
#endif
