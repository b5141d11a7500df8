package doctool

import (
	"fmt"
	"time"

	"github.com/etctl/etctl/engine"
	"github.com/etctl/etctl/repl/internal/report"
	"github.com/etctl/etctl/repl/internal/target"
	"github.com/etctl/etctl/repl/view"
)

// idDates decodes Ids, and notices when they look like those of another release.
type idDates struct {
	profile engine.Profile
	// dated counts the Ids that the profile can date, and datedByOther the rest that the other layout can.
	dated, datedByOther int
}

// other is a profile with the other layout of Ids. ET 7 has that of ET 6.
func (d *idDates) other() engine.Profile {
	if d.profile == engine.ET8 {
		return engine.ET6
	}
	return engine.ET8
}

func (d *idDates) decode(id int64) report.IDParts {
	parts := target.DecodeID(d.profile, id, time.Now())
	switch {
	case parts.IsDated():
		d.dated++
	case target.DecodeID(d.other(), id, time.Now()).IsDated():
		d.datedByOther++
	}
	return parts
}

func (d *idDates) notes() report.Result {
	if d.datedByOther <= d.dated {
		return nil
	}
	return report.Result{view.Note(fmt.Sprintf("These Ids have no possible date under %v; --profile %v dates them.", d.profile, d.other()))}
}
