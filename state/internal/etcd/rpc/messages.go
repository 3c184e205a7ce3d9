package rpc

// The messages of etcd's v3 API that walle uses, with the field numbers of its rpc.proto.

// A Header comes with every response.
type Header struct {
	Revision int64 `field:"3"`
}

// A KeyValue is a key as it is stored. The zero value stands for one that is missing.
type KeyValue struct {
	Key     []byte `field:"1"`
	Changed int64  `field:"3"` // its mod_revision
	Value   []byte `field:"5"`
}

// A Range reads one key, or with an End, those before that.
type Range struct {
	Key      []byte `field:"1"`
	End      []byte `field:"2"`
	Limit    int64  `field:"3"`
	Revision int64  `field:"4"` // 0 for the present
	KeysOnly bool   `field:"8"`
}

// A RangeResponse is what a Range found.
type RangeResponse struct {
	Header Header     `field:"1"`
	Found  []KeyValue `field:"2"`
	More   bool       `field:"3"`
}

// First returns the key that was asked for.
func (r RangeResponse) First() KeyValue {
	if len(r.Found) == 0 {
		return KeyValue{}
	}
	return r.Found[0]
}

// A Put writes a key, which goes with its Lease if it has one.
type Put struct {
	Key   []byte `field:"1"`
	Value []byte `field:"2"`
	Lease int64  `field:"3"`
}

// A Delete removes one key, or with an End, those before that.
type Delete struct {
	Key []byte `field:"1"`
	End []byte `field:"2"`
}

// An Op is one step of a Txn. One field is set.
type Op struct {
	Range  *Range  `field:"1"`
	Put    *Put    `field:"2"`
	Delete *Delete `field:"3"`
}

// A Compare is a condition of a Txn.
type Compare struct {
	Target  int32  `field:"2"`
	Key     []byte `field:"3"`
	Changed int64  `field:"6"`
	Value   []byte `field:"7"`
}

// Unchanged holds if a key was last changed at a revision, or for 0, is missing.
func Unchanged(key []byte, revision int64) Compare {
	return Compare{Target: 2, Key: key, Changed: revision}
}

// Holds holds if a key is there with a value.
func Holds(key, value []byte) Compare { return Compare{Target: 3, Key: key, Value: value} }

// A Txn does Then if every condition holds, and otherwise Else, all at once.
type Txn struct {
	If   []Compare `field:"1"`
	Then []Op      `field:"2"`
	Else []Op      `field:"3"`
}

// A TxnResponse has a result for each step that was taken.
type TxnResponse struct {
	Succeeded bool `field:"2"`
	Results   []struct {
		Range RangeResponse `field:"1"`
	} `field:"3"`
}

// Found returns the key that step i read.
func (r TxnResponse) Found(i int) KeyValue {
	if i >= len(r.Results) {
		return KeyValue{}
	}
	return r.Results[i].Range.First()
}

// A Grant asks for a lease.
type Grant struct {
	Seconds int64 `field:"1"`
}

// A KeepAlive renews a lease.
type KeepAlive struct {
	ID int64 `field:"1"`
}

// A Lease is one that was granted or renewed. It has no Seconds if it has expired.
type Lease struct {
	ID      int64 `field:"2"`
	Seconds int64 `field:"3"`
}

// A Status is one member's own.
type Status struct {
	Header  Header `field:"1"`
	Version string `field:"2"`
	Bytes   int64  `field:"3"`
	Leader  int64  `field:"4"`
}

// Alarms are those that the cluster has raised.
type Alarms struct {
	Raised []struct {
		Type int32 `field:"2"`
	} `field:"2"`
}

type login struct {
	Name     string `field:"1"`
	Password string `field:"2"`
}

type ticket struct {
	Token string `field:"2"`
}

// A Method is one call of the API.
type Method[Request, Response any] string

// The methods.
const (
	RangeMethod     Method[Range, RangeResponse] = "KV/Range"
	TxnMethod       Method[Txn, TxnResponse]     = "KV/Txn"
	GrantMethod     Method[Grant, Lease]         = "Lease/LeaseGrant"
	KeepAliveMethod Method[KeepAlive, Lease]     = "Lease/LeaseKeepAlive"
	StatusMethod    Method[struct{}, Status]     = "Maintenance/Status"
	AlarmMethod     Method[struct{}, Alarms]     = "Maintenance/Alarm"

	loginMethod Method[login, ticket] = "Auth/Authenticate"
)
