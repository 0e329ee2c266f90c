// Colours one tile of a matrix. `shade` in app/render/shading.cpp does the same on the processor.
// ATTENTION is defined for a heatmap with a mask or a bent scale. Weights need neither, and fill most pixels.

precision highp float;

uniform highp sampler2D values;  // one float for each cell, or the peak of each block of cells

#ifdef GL_ES
#define FLAT
#else
#define FLAT flat
#endif

#ifdef ATTENTION
uniform float root;  // how much of the scale follows a square root
uniform vec4 mask;   // a texel is masked unless dot(mask.xy, (column, row)) is from mask.z to mask.w
uniform vec4 masked;
FLAT in float opacity;
#endif

in vec2 texture_at;
FLAT in float to_share;
FLAT in vec4 at_zero;
FLAT in vec4 to_negative;
FLAT in vec4 to_positive;

out vec4 pixel;

void main() {
  float value = to_share * texture(values, texture_at).r;
  float share = min(abs(value), 1.0);
#ifdef ATTENTION
  share = mix(share, sqrt(share), root);
#endif
  pixel = at_zero + share * (value < 0.0 ? to_negative : to_positive);
#ifdef ATTENTION
  float diagonal = dot(mask.xy, floor(texture_at * vec2(textureSize(values, 0))));
  if (diagonal < mask.z || diagonal > mask.w || isnan(value)) pixel = vec4(masked.rgb, masked.a * opacity);
#endif
}
