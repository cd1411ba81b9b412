package model

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"sync"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"runexp/internal/fault"
	"runexp/nn"
)

// Version is the newest version of model.json that this package reads, and the one that it writes.
const Version = 2

const (
	format = "runexp-model"
	// largestFile is above the size of a model with [nn.MaxWeights] weights.
	largestFile = 1 << 30
	// weightLength is the room that most weights need.
	weightLength = len("-0.012345678, ")
)

// A file is the content of model.json.
type file struct {
	Format   string          `json:"format"`
	Version  int             `json:"version"`
	Checksum string          `json:"checksum,omitempty"`
	Schema   Schema          `json:"schema"`
	Scaling  Scaling         `json:"scaling"`
	Decision *Decision       `json:"decision,omitempty"`
	Net      form            `json:"net"`
	Weights  [][][]float32   `json:"weights,omitempty"` // by layer, input and unit
	Others   [][][][]float32 `json:"others,omitempty"`  // the weights of each further member
}

type form struct {
	Inputs     int         `json:"inputs"`
	Hidden     []int       `json:"hidden"`
	Outputs    int         `json:"outputs"`
	Activation nn.Function `json:"activation,omitempty"`
	Output     nn.Function `json:"output"`
	Shortcuts  bool        `json:"shortcuts"`
}

// units returns each layer's number of units.
func (f *form) units() []int { return append(slices.Clone(f.Hidden), f.Outputs) }

// layers joins the rows of each layer of one member.
func (f *form) layers(weights [][][]float32) ([][]float32, error) {
	units := f.units()
	if len(weights) != len(units) {
		return nil, fmt.Errorf("the net has %d layers, but there are weights for %d", len(units), len(weights))
	}
	var layers [][]float32
	for l, rows := range weights {
		for r, row := range rows {
			if len(row) != units[l] {
				return nil, fmt.Errorf("layer %d has %d units, but its row %d has %d weights", l+1, units[l], r+1, len(row))
			}
		}
		layers = append(layers, slices.Concat(rows...))
	}
	return layers, nil
}

// JSON returns the content of model.json. Every number in it reads back exactly.
func (m *Model) JSON() ([]byte, error) {
	n := m.net
	f := file{Format: format, Version: Version, Schema: m.schema, Scaling: *m.scaling, Decision: m.decision}
	f.Net = form{n.Inputs, append([]int{}, n.Hidden...), n.Outputs, n.Activation, n.Output, n.Shortcuts}
	if len(n.Hidden) == 0 {
		f.Net.Activation = ""
	}
	var err error
	if f.Checksum, err = checksum(f, n); err != nil {
		return nil, err
	}
	text, err := json.MarshalIndent(f, "", "  ")
	if err != nil {
		return nil, err
	}

	// The weights follow with a line for each row, where MarshalIndent would give each number its own.
	count := 0
	for _, layer := range n.Layers {
		count += len(layer) * len(n.Members())
	}
	text = slices.Grow(text, weightLength*count)
	text = append(bytes.TrimSuffix(text, []byte("\n}")), ",\n  \"weights\": "...)
	text = appendLayers(text, n.Layers, f.Net.units(), "\n  ")
	if len(n.Others) > 0 {
		text = append(text, ",\n  \"others\": ["...)
		for _, layers := range n.Others {
			text = append(appendLayers(append(text, "\n    "...), layers, f.Net.units(), "\n    "), ',')
		}
		text = append(text[:len(text)-1], "\n  ]"...)
	}
	return append(text, "\n}\n"...), nil
}

// appendLayers writes one member's weights. Each of its lines starts with newline.
func appendLayers(text []byte, layers [][]float32, units []int, newline string) []byte {
	text = append(text, '[')
	for l, layer := range layers {
		text = append(text, newline+"  ["...)
		text = appendRows(text, layer, units[l], newline)
		text = append(text[:len(text)-1], newline+"  ],"...)
	}
	return append(text[:len(text)-1], newline+"]"...)
}

// appendRows writes a layer's weights, with a comma after each row. Spelling them takes long, so all cores do that.
func appendRows(text []byte, layer []float32, units int, newline string) []byte {
	const leastShare = 4096
	rows := len(layer) / units
	share := max(leastShare/units, rows/runtime.GOMAXPROCS(0)) + 1
	parts := make([][]byte, (rows+share-1)/share)
	var workers sync.WaitGroup
	for i := range parts {
		workers.Go(func() {
			weights := layer[i*share*units : min((i+1)*share, rows)*units]
			part := make([]byte, 0, len(weights)*weightLength)
			for row := range slices.Chunk(weights, units) {
				part = append(append(part, newline...), "    ["...)
				for _, w := range row {
					part = append(strconv.AppendFloat(part, float64(w), 'g', -1, 32), ", "...)
				}
				part = append(part[:len(part)-2], "],"...)
			}
			parts[i] = part
		})
	}
	workers.Wait()
	for _, part := range parts {
		text = append(text, part...)
	}
	return text
}

// checksum covers the values and not their spelling, so a model may be reformatted freely.
func checksum(f file, net *nn.Net) (string, error) {
	f.Checksum, f.Weights, f.Others = "", nil, nil
	content, err := json.Marshal(f)
	content = bytes.ReplaceAll(content, []byte(`\ufffd`), []byte("\ufffd")) // invalid UTF-8, as it reads back
	for _, layer := range slices.Concat(net.Members()...) {
		content = slices.Grow(content, 4*len(layer))
		for _, w := range layer {
			if w == 0 {
				w = 0 // some JSON tools drop the sign of −0
			}
			content = binary.LittleEndian.AppendUint32(content, math.Float32bits(w))
		}
	}
	return fmt.Sprintf("%x", sha256.Sum256(content)), err
}

// Load reads a model.json, or the one in a results folder.
func Load(path string) (*Model, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		path = filepath.Join(path, "model.json")
	}
	f, err := os.Open(path)
	if err != nil {
		return nil, fault.Input("cannot read the model: %w", err)
	}
	defer f.Close()
	return read(path, f)
}

// Read reads the content of a model.json.
func Read(r io.Reader) (*Model, error) { return read("model.json", r) }

func read(name string, r io.Reader) (*Model, error) {
	var f file
	var seen bytes.Buffer
	r = transform.NewReader(io.LimitReader(r, largestFile), unicode.BOMOverride(transform.Nop))
	decoder := json.NewDecoder(io.TeeReader(r, &seen))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(&f) // it decodes all other fields in spite of an unknown or mistyped one
	line := func(offset int64) int {
		return 1 + bytes.Count(seen.Bytes()[:min(int(offset), seen.Len())], []byte("\n"))
	}

	var syntax *json.SyntaxError
	var mistyped *json.UnmarshalTypeError
	switch {
	case errors.Is(err, io.EOF):
		return nil, fault.Input("%s: the file is empty, so it is not a model", name)
	case errors.Is(err, io.ErrUnexpectedEOF):
		return nil, fault.Input("%s: the model is damaged: the file ends early, or is above the limit of 1 GiB", name)
	case errors.As(err, &syntax):
		return nil, fault.Input("%s:%d: not a model, or a damaged one: %w", name, line(syntax.Offset-1), err)
	case f.Format != format && (err == nil || decoder.InputOffset() > 0):
		return nil, fault.Input("%s: not a model: its \"format\" is not %q; name the model.json of a results folder", name, format)
	case f.Version > Version:
		return nil, fault.Input("%s: the model has format version %d, and this runexp reads up to version %d; use a newer runexp", name, f.Version, Version)
	case errors.As(err, &mistyped):
		return nil, fault.Input("%s:%d: the model is damaged: %q cannot hold this %s", name, line(mistyped.Offset), mistyped.Field, mistyped.Value)
	case err != nil && decoder.InputOffset() == 0:
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	if err == nil {
		if _, end := decoder.Token(); !errors.Is(end, io.EOF) {
			err = errors.New("more text follows its end")
		}
	}
	var m *Model
	if err == nil {
		m, err = f.model()
	}
	if err != nil {
		return nil, fault.Input("%s: the model is damaged: %w", name, err)
	}
	return m, nil
}

func (f *file) model() (*Model, error) {
	if f.Version < 1 {
		return nil, errors.New("it has no valid \"version\"")
	}
	n := f.Net
	var members [][][]float32
	for i, weights := range append([][][][]float32{f.Weights}, f.Others...) {
		layers, err := n.layers(weights)
		if err != nil && len(f.Others) > 0 {
			err = fmt.Errorf("member %d: %w", i+1, err)
		}
		if err != nil {
			return nil, err
		}
		members = append(members, layers)
	}
	net := &nn.Net{
		Inputs: n.Inputs, Hidden: n.Hidden, Outputs: n.Outputs, Activation: n.Activation, Output: n.Output, Shortcuts: n.Shortcuts,
		Layers: members[0], Others: members[1:],
	}
	schema, scaling := f.Schema, f.Scaling
	m, err := New(schema, &scaling, net)
	if err == nil {
		m, err = m.WithDecision(f.Decision)
	}
	if err != nil || f.Checksum == "" {
		return m, err
	}
	if sum, err := checksum(*f, net); err != nil || sum != f.Checksum {
		return nil, errors.New("its content does not match its \"checksum\"; if you edited it on purpose, remove that line")
	}
	return m, nil
}
