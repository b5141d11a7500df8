package trace

// A heading has the keys that say how to read the rest of a line.
type heading struct {
	Seq    int64  `json:"seq"`
	Kind   string `json:"kind"`
	Format int    `json:"format"`
}

// A line has the keys of every kind of line.
type line struct {
	heading
	Origin string `json:"origin"`
	Facts  int64  `json:"facts"`

	Fiber   *int32   `json:"fiber"`
	Thread  int32    `json:"thread"`
	Tick    int64    `json:"tick"`
	Depth   int32    `json:"depth"`
	InTick  bool     `json:"in_tick"`
	Paused  bool     `json:"paused"`
	Source  string   `json:"source"`
	By      string   `json:"by"`
	Pass    string   `json:"pass"`
	Entity  *uint64  `json:"entity"`
	Other   *uint64  `json:"other"`
	Parent  *uint64  `json:"parent"`
	Scene   *uint64  `json:"scene"`
	With    *uint64  `json:"with"`
	Type    string   `json:"type"`
	Event   string   `json:"event"`
	Name    string   `json:"name"`
	Message string   `json:"message"`
	Hazard  string   `json:"hazard"`
	Field   string   `json:"field"`
	Cycle   []string `json:"cycle"`
	Ticket  int64    `json:"ticket"`
	Pending *Pending `json:"pending"`
	NS      int64    `json:"ns"`
	Count   int64    `json:"count"`

	Disposed     bool           `json:"disposed"`
	AwaitsStart  bool           `json:"awaits_start"`
	ID           string         `json:"id"`
	Instance     string         `json:"instance"`
	Component    bool           `json:"component"`
	Pooled       bool           `json:"pooled"`
	Reuses       *uint64        `json:"reuses"`
	Original     *uint64        `json:"original"`
	WritesUnseen bool           `json:"writes_unseen"`
	Values       [][2]jsonValue `json:"values"`
	Value        jsonValue      `json:"value"`
	InPlace      bool           `json:"in_place"`
	Edits        []lineEdit     `json:"edits"`

	Placed     bool     `json:"placed"`
	Logged     bool     `json:"logged"`
	Backtrace  []string `json:"backtrace"`
	Limit      string   `json:"limit"`
	LimitText  string   `json:"limit_text"`
	Generation int      `json:"generation"`

	Profile      string      `json:"profile"`
	ChildrenByID bool        `json:"children_by_id"`
	Marks        []Mark      `json:"marks"`
	Fields       []lineField `json:"fields"`
	Base         string      `json:"base"`
	Abstract     bool        `json:"abstract"`
	InGo         bool        `json:"in_go"`
	System       string      `json:"system"`
	Module       string      `json:"module"`
	Phase        Phase       `json:"phase"`
	Number       int         `json:"number"`
	SceneKind    string      `json:"scene_kind"`
	Key          string      `json:"key"`
	Code         string      `json:"code"`

	From   int            `json:"from"`
	Calls  int64          `json:"calls"`
	Ticks  int64          `json:"ticks"`
	First  bool           `json:"first"`
	Busy   bool           `json:"busy"`
	Status int64          `json:"status"`
	Open   []lineOpenCall `json:"open"`

	Checked   bool       `json:"checked"`
	HasValues bool       `json:"has_values"`
	Guarded   bool       `json:"guarded"`
	Resumed   bool       `json:"resumed"`
	Unsure    bool       `json:"unsure"`
	Arose     *lineCause `json:"arose"`
	Use       *lineUse   `json:"use"`
	Site      int        `json:"site"`
	Waits     []lineWait `json:"waits"`
}

type lineEdit struct {
	Op    string      `json:"op"`
	Path  []jsonValue `json:"path"`
	Value jsonValue   `json:"value"`
}

type lineField struct {
	Name    string    `json:"name"`
	Form    string    `json:"form"`
	Default jsonValue `json:"default"`
}
