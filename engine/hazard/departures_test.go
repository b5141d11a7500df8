package hazard

import "testing"

func TestABusyTypePushesOutOnlyItsOwnOldestDepartures(t *testing.T) {
	d := newDepartures()
	d.add(identity{"Player", 1}, &loss{})
	for id := range int64(2 * mostDepartures) {
		d.add(identity{"Mail", id}, &loss{})
	}
	if len(d.last) != mostDepartures+1 {
		t.Errorf("%d are kept", len(d.last))
	}
	for saved, want := range map[identity]int{{"Player", 1}: 1, {"Mail", mostDepartures - 1}: 0, {"Mail", mostDepartures}: 1} {
		if got := len(d.take(saved)); got != want {
			t.Errorf("%v has %d losses, want %d", saved, got, want)
		}
	}
}

func TestALaterSaveOutlivesTheEntitysEarlierOne(t *testing.T) {
	d, twice := newDepartures(), identity{"Mail", -1}
	d.add(twice, &loss{})
	d.take(twice)
	d.add(twice, &loss{})
	for id := range int64(mostDepartures - 1) {
		d.add(identity{"Mail", id}, &loss{})
	}
	if got := len(d.take(twice)); got != 1 {
		t.Errorf("it has %d losses", got)
	}
}
