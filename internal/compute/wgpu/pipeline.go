package wgpu

// Pipeline is a compiled compute shader with the layout of its one bind group.
type Pipeline struct {
	handle, layout uintptr
}

// NewPipeline compiles the function "main" of code. Binding i has type bindings[i]; uniforms take a dynamic offset.
// The layout is explicit because an automatic one drops the bindings that the shader does not use.
func (d *Device) NewPipeline(name, code string, bindings []BindingType) Pipeline {
	return d.NewPipelineAt("main", name, code, bindings)
}

// NewPipelineAt is NewPipeline for another entry point.
func (d *Device) NewPipelineAt(entry, name, code string, bindings []BindingType) Pipeline {
	entries := make([]bindGroupLayoutEntry, len(bindings))
	for i, kind := range bindings {
		entries[i] = bindGroupLayoutEntry{binding: uint32(i), visibility: stageCompute, buffer: bufferBindingLayout{Type: kind}}
		if kind == BindUniform {
			entries[i].buffer.hasDynamicOffset = 1
		}
	}
	group := c.createBindGroupLayout(d.handle, &bindGroupLayoutDescriptor{entryCount: uintptr(len(entries)), entries: &entries[0]})
	layout := c.createPipelineLayout(d.handle, &pipelineLayoutDescriptor{bindGroupLayoutCount: 1, bindGroupLayouts: &group})
	defer c.pipelineLayoutRelease(layout)
	source := shaderSourceWGSL{chain: chainedStruct{sType: typeShaderSourceWGSL}, code: view(code)}
	module := c.createShaderModule(d.handle, &shaderModuleDescriptor{nextInChain: &source, label: view(name)})
	defer c.shaderModuleRelease(module)
	descriptor := computePipelineDescriptor{
		label:   view(name),
		layout:  layout,
		compute: programmableStageDescriptor{module: module, entryPoint: view(entry)},
	}
	return Pipeline{handle: c.createComputePipeline(d.handle, &descriptor), layout: group}
}

// Release frees the pipeline.
func (p Pipeline) Release() {
	c.pipelineRelease(p.handle)
	c.bindGroupLayoutRelease(p.layout)
}

// Binding is the first Size bytes of a buffer.
type Binding struct {
	Buffer Buffer
	Size   int64
}

// BindGroup is a set of buffers ready for one pipeline. It keeps them alive.
type BindGroup uintptr

// NewBindGroup binds buffers, in order, for a pipeline.
func (d *Device) NewBindGroup(p Pipeline, bindings []Binding) BindGroup {
	entries := make([]bindGroupEntry, len(bindings))
	for i, binding := range bindings {
		entries[i] = bindGroupEntry{binding: uint32(i), buffer: binding.Buffer, size: uint64(binding.Size)}
	}
	return c.createBindGroup(d.handle, &bindGroupDescriptor{layout: p.layout, entryCount: uintptr(len(entries)), entries: &entries[0]})
}

// Release frees the bind group.
func (g BindGroup) Release() { c.bindGroupRelease(g) }
