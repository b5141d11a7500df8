package probe

import (
	"github.com/etctl/etctl/engine/source"
	"github.com/etctl/etctl/engine/trace"
)

// A Survey is what a game's compiled code shows without being started. It holds facts
// only. Names are full C# names, such as "ET.Outer+Inner" or "ET.IAwake<System.Int32>".
type Survey struct {
	// Assemblies are the paths of Model and Hotfix.
	Assemblies [2]string
	// Release is 6, 7 or 8.
	Release int
	// Classes are the entity classes, with Entity itself, in ET's order.
	Classes []*Class
	// Installed are the rows of ET's tables, in their order.
	Installed []*trace.System
	// Callees are the classes of all systems and handlers, whether or not a table has them.
	Callees    []*Callee
	SceneKinds []SceneKind
	// HasDriver is set if the game uses MongoDB's driver. Without it, no member is stored.
	HasDriver bool
	// RegisterFailure is what the game's set-up of the driver has thrown.
	RegisterFailure string
}

// A SceneKind is a member of the enum SceneType.
type SceneKind struct {
	Name  string
	Value int64
}

// A Callee is a class that ET could call.
type Callee struct {
	Name, Base string
	// Interfaces are those of ET's that it implements.
	Interfaces []string
	Generic    bool
	// Source is zero without a PDB.
	Source source.Place
	// Failure is what its constructor has thrown. The tables were then built without it.
	Failure string
}

// A Class is an entity class.
type Class struct {
	trace.Type
	Generic bool
	// Discriminator is its _t. It is empty if the driver has not mapped the class.
	Discriminator string
	// Failure is why the driver cannot map it. Then none of its members is stored.
	Failure string
	// Public names its public members that can be written.
	Public []string
	// Members are those beyond Entity's own: the stored ones in their order, and then the other fields.
	Members []Member
}

// A Member is a field or a property.
type Member struct {
	Name string
	Form *Form
	// Exposed is false for a field that is neither public nor marked BsonElement.
	Exposed bool
	Initial Initial

	// The rest is for a member that is Stored.
	Stored                                  bool
	Key                                     string
	ReadOnly, IgnoreIfNull, IgnoreIfDefault bool
	// Default is what IgnoreIfDefault leaves out. If HasDefault, a missing key is read as it.
	Default    Initial
	HasDefault bool
}

// An Initial is a member's first value.
type Initial struct {
	Origin Origin
	// Text is a [Constant]: a string itself, or else a number, also for a bool, a char or an enum.
	Text string
}

// An Origin says where a first value comes from.
type Origin byte

// The origins, as in Initializers.cs.
const (
	Zero     Origin = iota // also null
	Constant               // a literal
	New                    // a constructor without arguments
	Computed               // any other code
)

// A Form is a C# type, together with the serializer that it has in some place. It may contain itself.
type Form struct {
	Type     string
	Category Category
	// IsValue is set for a value type, and Constructible unless it is a class without a constructor that takes nothing.
	IsValue, Constructible bool
	// Serializer is empty if it is not stored. BuiltIn is set if that class is the driver's.
	Serializer string
	BuiltIn    bool
	// Representation is a BsonType, or for a dictionary a DictionaryRepresentation.
	Representation string
	// Failure is what the driver has thrown when it was asked for the parts or members.
	Failure string
	// Parts are an enum's integer type, a nullable's value, a list's item, a dictionary's key and value, or a tuple's items.
	Parts []*Form
	// Members are the stored ones of a class, or the fields of a struct whose serializer is the game's.
	Members []Member
}

// A Category is a kind of C# type.
type Category byte

// The categories, as in Forms.cs.
const (
	Primitive Category = iota // also a string
	Enum
	Nullable
	List // any collection but a dictionary
	Dictionary
	Tuple
	Struct
	PlainClass
	EntityClass
	Other // such as object, an interface or a delegate
)
