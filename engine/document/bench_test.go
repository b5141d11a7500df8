package document_test

import (
	"slices"
	"testing"

	"go.mongodb.org/mongo-driver/v2/bson"

	"github.com/etctl/etctl/engine/document"
)

// player is a unit as a game stores one, with that many items in its bag and half as many numeric values.
func player(id int64, items int) []byte {
	entity := func(typeName string, id int64, fields ...bson.E) bson.D {
		return slices.Concat(bson.D{{Key: "_t", Value: typeName}, {Key: "_id", Value: id}}, fields)
	}
	var bag, numeric bson.A
	for i := range items {
		bag = append(bag, entity("Item", id+1+int64(i),
			bson.E{Key: "ConfigId", Value: 1000 + i}, bson.E{Key: "Bound", Value: i%2 == 0}, bson.E{Key: "Gems", Value: bson.A{i, 7}}))
	}
	for i := range items / 2 {
		numeric = append(numeric, bson.A{1000 + i, int64(i) * 12345})
	}
	return must(bson.Marshal(entity("Unit", id, bson.E{Key: "Name", Value: "玩家"}, bson.E{Key: "X", Value: float64(id%1000) / 7},
		bson.E{Key: "C", Value: bson.A{
			entity("NumericComponent", id, bson.E{Key: "NumericDic", Value: numeric}),
			entity("BagComponent", id, bson.E{Key: "Children", Value: bag}),
		}})))
}

// benchmarkDumps times a job on dumps of about 4 MB as BSON. Its speed is in bytes of the file that is read.
func benchmarkDumps(b *testing.B, format document.Format, job func(*document.Reader) error) {
	for _, dump := range []struct {
		name           string
		players, items int
	}{{"Tiny", 25_000, 0}, {"Usual", 500, 80}, {"Large", 50, 800}} {
		b.Run(dump.name, func(b *testing.B) {
			var file []byte
			for i := range dump.players {
				file = must(document.AppendEncoded(file, player(1<<60+int64(i)*1001, dump.items), format))
			}
			b.SetBytes(int64(len(file)))
			for b.Loop() {
				must(0, job(newReader(file, format)))
			}
		})
	}
}

func convertingTo(format document.Format) func(*document.Reader) error {
	encode := func(out, doc []byte) ([]byte, error) { return document.AppendEncoded(out, doc, format) }
	return func(r *document.Reader) error { return r.EachConverted(encode, func(_, _ []byte) error { return nil }) }
}

func BenchmarkBSONToJSON(b *testing.B) { benchmarkDumps(b, document.BSON, convertingTo(document.JSON)) }
func BenchmarkJSONToBSON(b *testing.B) { benchmarkDumps(b, document.JSON, convertingTo(document.BSON)) }

func BenchmarkInspectJSON(b *testing.B) {
	benchmarkDumps(b, document.JSON, func(r *document.Reader) error {
		var inspector document.Inspector
		must(0, r.Each(inspector.Add))
		_, _, err := inspector.Finish()
		return err
	})
}
