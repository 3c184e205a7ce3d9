package rpc

import (
	"encoding/binary"
	"errors"
	"reflect"
	"strconv"
)

// This is as much of the Protocol Buffers wire format as the messages need. A struct's
// fields are numbered by their tag, and are numbers, bools, text, bytes or such structs.

const (
	wireVarint = 0
	wire64     = 1
	wireBytes  = 2
	wire32     = 5
)

var errGarbled = errors.New("its answer is garbled")

func number(f reflect.StructField) uint64 {
	n, _ := strconv.ParseUint(f.Tag.Get("field"), 10, 64)
	return n
}

func appendMessage(b []byte, message reflect.Value) []byte {
	for f, v := range message.Fields() {
		if !v.IsZero() {
			b = appendField(b, number(f), reflect.Indirect(v))
		}
	}
	return b
}

func appendField(b []byte, n uint64, v reflect.Value) []byte {
	varint := func(value uint64) []byte {
		return binary.AppendUvarint(binary.AppendUvarint(b, n<<3|wireVarint), value)
	}
	bytes := func(value []byte) []byte {
		return append(binary.AppendUvarint(binary.AppendUvarint(b, n<<3|wireBytes), uint64(len(value))), value...)
	}
	switch kind := v.Kind(); {
	case kind == reflect.Bool:
		return varint(1)
	case v.CanInt():
		return varint(uint64(v.Int()))
	case kind == reflect.String:
		return bytes([]byte(v.String()))
	case kind == reflect.Struct:
		return bytes(appendMessage(nil, v))
	case v.Type() == reflect.TypeFor[[]byte]():
		return bytes(v.Bytes())
	}
	for i := range v.Len() {
		b = appendField(b, n, v.Index(i))
	}
	return b
}

// parseMessage passes over the fields that a struct does not have.
func parseMessage(b []byte, message reflect.Value) error {
	fields := map[uint64]reflect.Value{}
	for f, v := range message.Fields() {
		fields[number(f)] = v
	}
	for len(b) > 0 {
		key, value, data, rest, ok := cutField(b)
		if !ok {
			return errGarbled
		}
		if v, known := fields[key>>3]; known {
			if err := setField(v, value, data); err != nil {
				return err
			}
		}
		b = rest
	}
	return nil
}

// cutField returns the first field: its value if it is a varint, and otherwise its data.
func cutField(b []byte) (key, value uint64, data, rest []byte, ok bool) {
	varint := func() uint64 {
		v, size := binary.Uvarint(b)
		b, ok = b[max(size, 0):], ok && size > 0
		return v
	}
	var size uint64
	ok = true
	switch key = varint(); key & 7 {
	case wireVarint:
		value = varint()
	case wireBytes:
		size = varint()
	case wire64:
		size = 8
	case wire32:
		size = 4
	default:
		ok = false
	}
	if !ok || size > uint64(len(b)) {
		return 0, 0, nil, nil, false
	}
	return key, value, b[:size:size], b[size:], true
}

func setField(v reflect.Value, value uint64, data []byte) error {
	switch kind := v.Kind(); {
	case kind == reflect.Bool:
		v.SetBool(value != 0)
	case v.CanInt():
		v.SetInt(int64(value))
	case kind == reflect.String:
		v.SetString(string(data))
	case kind == reflect.Struct:
		return parseMessage(data, v)
	case v.Type() == reflect.TypeFor[[]byte]():
		v.SetBytes(data)
	default:
		v.Set(reflect.Append(v, reflect.Zero(v.Type().Elem())))
		return setField(v.Index(v.Len()-1), value, data)
	}
	return nil
}
