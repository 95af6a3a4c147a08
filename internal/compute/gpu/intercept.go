package gpu

import (
	"context"
	"io/fs"

	"github.com/voxcast/voxcast/wgsl"
)

// Interceptor sees each launch, and returns the variant to run and the files that it is compiled from. A device keeps
// what it compiled, so other files than wgsl.Files need a copy of the Declaration.
type Interceptor func(Kernel) (Kernel, fs.FS)

type interceptorKey struct{}

// WithInterceptor returns a context whose launches pass through intercept. Tests use it to learn which kernels some
// work runs, and to break one.
func WithInterceptor(ctx context.Context, intercept Interceptor) context.Context {
	return context.WithValue(ctx, interceptorKey{}, intercept)
}

func (j *Job) intercept(kernel Kernel) (Kernel, fs.FS) {
	if intercept, ok := j.ctx.Value(interceptorKey{}).(Interceptor); ok {
		return intercept(kernel)
	}
	return kernel, wgsl.Files()
}
