// Colours one tile of a matrix. `shade` in app/render/shading.cpp does the same on the processor.

precision highp float;
precision highp int;

uniform highp sampler2D values;  // one float for each cell, or the peak of each block of cells

uniform float gain;
uniform float limit;  // the value that gets the full colour
uniform float root;   // how much of the scale follows a square root
uniform vec4 negative;
uniform vec4 zero;
uniform vec4 positive;

uniform vec3 mask;  // a texel is masked where dot(mask, (column, row, 1)) is above zero
uniform vec4 masked;

in vec2 texture_at;
in vec4 tint;

out vec4 pixel;

void main() {
  ivec2 size = textureSize(values, 0);
  ivec2 texel = clamp(ivec2(texture_at * vec2(size)), ivec2(0), size - 1);
  float value = gain * texelFetch(values, texel, 0).r;

  float share = min(abs(value) / limit, 1.0);
  vec4 color = mix(zero, value < 0.0 ? negative : positive, mix(share, sqrt(share), root));

  bool is_masked = dot(mask, vec3(vec2(texel), 1.0)) > 0.0 || isnan(value);
  pixel = tint * (is_masked ? masked : color);
}
