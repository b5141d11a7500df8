// Package document turns entity trees into the documents that ET stores, and
// back, byte for byte.
//
//   - One tree: [Save], [Restore], [Transfer].
//   - Streams of documents, as BSON or JSON: [NewReader], [Encode].
//   - What a save would do to the stored version: [Reviewer].
//   - Documents without a world: [Inspector], [Diff], [OpenTree].
//
// A document is always held as BSON. This is the only package that uses the
// driver's experimental bsoncore.
package document

const (
	// MaxSize is the largest document, in bytes. MongoDB itself takes 16 MB.
	MaxSize = 512 << 20
	// MaxValueNesting is how deep lists and dictionaries may nest in one field.
	MaxValueNesting = 500
	// DefaultDepth is the deepest tree of entities, unless a world allows another.
	DefaultDepth = 1000
)

// emptySize is the size of an empty document or array.
const emptySize = 5

// The keys that hold the tree.
const (
	typeKey       = "_t"
	idKey         = "_id"
	childrenKey   = "Children"
	componentsKey = "C"
	wrappedKey    = "_v"
)

// maxNesting is how deep the BSON of such a tree can be. Each entity is a
// document in an array, and the root may be wrapped.
func maxNesting(depth int) int { return 2*depth + MaxValueNesting + 1 }
