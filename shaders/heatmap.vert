// Places one tile of a matrix, and works out all that its pixels share. A software driver is much slower to read a
// uniform for each pixel than a value that is handed on from here.

layout(location = 0) in vec2 position;  // in pixels, from the top left
layout(location = 1) in vec2 uv;
layout(location = 2) in vec4 color;  // only its opacity counts

uniform vec2 screen;  // in pixels

uniform float gain;
uniform float limit;  // the value that gets the full colour
uniform vec4 negative;
uniform vec4 zero;
uniform vec4 positive;

// Safari is slow with flat values, and can lose its context over them.
#ifdef GL_ES
#define FLAT
#else
#define FLAT flat
#endif

out vec2 texture_at;
FLAT out float to_share;
FLAT out float opacity;
FLAT out vec4 at_zero;
FLAT out vec4 to_negative;
FLAT out vec4 to_positive;

void main() {
  vec4 faded = vec4(1.0, 1.0, 1.0, color.a);
  texture_at = uv;
  to_share = gain / limit;
  opacity = color.a;
  at_zero = faded * zero;
  to_negative = faded * (negative - zero);
  to_positive = faded * (positive - zero);
  gl_Position = vec4(position / screen * vec2(2.0, -2.0) + vec2(-1.0, 1.0), 0.0, 1.0);
}
