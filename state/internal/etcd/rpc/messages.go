package rpc

// The messages of etcd's v3 API that walle uses, with the field numbers of its rpc.proto.

// A Header comes with every response.
type Header struct {
	Revision int64 `protobuf:"varint,3,opt"`
}

// A KeyValue is a key as it is stored. The zero value stands for one that is missing.
type KeyValue struct {
	Key     []byte `protobuf:"bytes,1,opt"`
	Changed int64  `protobuf:"varint,3,opt"` // its mod_revision
	Value   []byte `protobuf:"bytes,5,opt"`
}

// A Range reads one key, or with an End, those before that.
type Range struct {
	Key      []byte `protobuf:"bytes,1,opt"`
	End      []byte `protobuf:"bytes,2,opt"`
	Limit    int64  `protobuf:"varint,3,opt"`
	Revision int64  `protobuf:"varint,4,opt"` // 0 for the present
	KeysOnly bool   `protobuf:"varint,8,opt"`
}

// A RangeResponse is what a Range found.
type RangeResponse struct {
	Header Header     `protobuf:"bytes,1,opt"`
	Found  []KeyValue `protobuf:"bytes,2,rep"`
	More   bool       `protobuf:"varint,3,opt"`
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
	Key   []byte `protobuf:"bytes,1,opt"`
	Value []byte `protobuf:"bytes,2,opt"`
	Lease int64  `protobuf:"varint,3,opt"`
}

// A Delete removes one key, or with an End, those before that.
type Delete struct {
	Key []byte `protobuf:"bytes,1,opt"`
	End []byte `protobuf:"bytes,2,opt"`
}

// An Op is one step of a Txn. One field is set.
type Op struct {
	Range  *Range  `protobuf:"bytes,1,opt"`
	Put    *Put    `protobuf:"bytes,2,opt"`
	Delete *Delete `protobuf:"bytes,3,opt"`
}

// A Compare is a condition of a Txn.
type Compare struct {
	Target  int32  `protobuf:"varint,2,opt"`
	Key     []byte `protobuf:"bytes,3,opt"`
	Changed int64  `protobuf:"varint,6,opt"`
	Value   []byte `protobuf:"bytes,7,opt"`
}

// Unchanged holds if a key was last changed at a revision, or for 0, is missing.
func Unchanged(key []byte, revision int64) Compare {
	return Compare{Target: 2, Key: key, Changed: revision}
}

// Holds holds if a key is there with a value.
func Holds(key, value []byte) Compare { return Compare{Target: 3, Key: key, Value: value} }

// A Txn does Then if every condition holds, and otherwise Else, all at once.
type Txn struct {
	If   []Compare `protobuf:"bytes,1,rep"`
	Then []Op      `protobuf:"bytes,2,rep"`
	Else []Op      `protobuf:"bytes,3,rep"`
}

// A TxnResponse has a result for each step that was taken.
type TxnResponse struct {
	Succeeded bool `protobuf:"varint,2,opt"`
	Results   []struct {
		Range RangeResponse `protobuf:"bytes,1,opt"`
	} `protobuf:"bytes,3,rep"`
}

// A Grant asks for a lease.
type Grant struct {
	Seconds int64 `protobuf:"varint,1,opt"`
}

// A KeepAlive renews a lease.
type KeepAlive struct {
	ID int64 `protobuf:"varint,1,opt"`
}

// A Lease is one that was granted or renewed. It has no Seconds if it has expired.
type Lease struct {
	ID      int64 `protobuf:"varint,2,opt"`
	Seconds int64 `protobuf:"varint,3,opt"`
}

// A Status is one member's own.
type Status struct {
	Header  Header `protobuf:"bytes,1,opt"`
	Version string `protobuf:"bytes,2,opt"`
	Bytes   int64  `protobuf:"varint,3,opt"`
	Leader  uint64 `protobuf:"varint,4,opt"`
}

// Alarms are those that the cluster has raised.
type Alarms struct {
	Raised []struct {
		Type int32 `protobuf:"varint,2,opt"`
	} `protobuf:"bytes,2,rep"`
}

type login struct {
	Name     string `protobuf:"bytes,1,opt"`
	Password string `protobuf:"bytes,2,opt"`
}

type ticket struct {
	Token string `protobuf:"bytes,2,opt"`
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
