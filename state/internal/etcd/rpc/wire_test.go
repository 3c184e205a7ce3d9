package rpc

import (
	"bytes"
	"encoding/hex"
	"net/http"
	"net/http/httptest"
	"reflect"
	"strings"
	"testing"
	"time"
)

func encoded(message any) []byte { return appendMessage(nil, reflect.ValueOf(message)) }

func parsed[T any](b []byte) (message T, err error) {
	err = parseMessage(b, reflect.ValueOf(&message).Elem())
	return message, err
}

func TestEncoding(t *testing.T) {
	for want, message := range map[string]any{
		"":                                      Range{},
		"0a016118ac024001":                      Range{Key: []byte("a"), Limit: 300, KeysOnly: true},
		"08ffffffffffffffffff01":                KeepAlive{ID: -1},
		"0a0710021a01613005" + "120512030a0161": Txn{If: []Compare{Unchanged([]byte("a"), 5)}, Then: []Op{{Put: &Put{Key: []byte("a")}}}},
	} {
		if got := hex.EncodeToString(encoded(message)); got != want {
			t.Errorf("%+v is %s, want %s", message, got, want)
		}
	}
}

func TestUnknownFieldsArePassedOver(t *testing.T) {
	b, _ := hex.DecodeString("7801" + "790000000000000000" + "7a0100" + "7d00000000" + "1007")
	if got, err := parsed[Lease](b); got != (Lease{ID: 7}) || err != nil {
		t.Errorf("got %+v, %v", got, err)
	}
	if _, err := parsed[Lease](b[:len(b)-1]); err == nil {
		t.Error("it took a message that was cut short")
	}
}

// No answer makes the parser panic, and what it has read it reads again from its own encoding.
func FuzzParse(f *testing.F) {
	whole := encoded(RangeResponse{Header{9}, []KeyValue{{[]byte("key"), 1 << 40, []byte("value")}, {}}, true})
	for cut := range len(whole) + 1 {
		f.Add(whole[:cut])
	}
	f.Add([]byte("\x12\xff\xff\xff\xff\xff\xff\xff\xff\xff\x01"))
	f.Fuzz(func(t *testing.T, b []byte) {
		_, _ = parsed[TxnResponse](b)
		_, _ = parsed[Status](b)
		_, _ = parsed[Alarms](b)
		if first, err := parsed[RangeResponse](b); err == nil {
			if second, err := parsed[RangeResponse](encoded(first)); err != nil || !bytes.Equal(encoded(first), encoded(second)) {
				t.Errorf("%+v became %+v, %v", first, second, err)
			}
		}
	})
}

func TestServerThatIsNotEtcd(t *testing.T) {
	for want, answer := range map[string]http.HandlerFunc{
		"not as etcd does": http.NotFound,
		"cut short":        func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("Grpc-Status", "0") },
	} {
		server := httptest.NewUnstartedServer(answer)
		server.Config.Protocols = new(http.Protocols)
		server.Config.Protocols.SetUnencryptedHTTP2(true)
		server.Start()
		_, _, err := Call(New(Config{Endpoints: []string{server.URL}, Timeout: 5 * time.Second}), RangeMethod, Range{})
		if server.Close(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
