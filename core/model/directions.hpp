#pragma once

#include "core/model/pass.hpp"

namespace llmx {

/// A head writes x · W^V · W^O for a token x that it looks at. The right singular vectors of that product are its
/// directions, as in the paper "Beyond Components". W^V has the scale and the centring of the norm before
/// it. The band of W^O has the scale of any norm after it, and is centred if the norms centre, since no later layer
/// sees what they take away.
struct HeadDirections {
  std::vector<float> strengths;  // the singular values, largest first; 0 beyond the head's rank
  Matrix reads;                  // [d_k, d_k]: z · reads is how far the head writes along each direction
  Matrix writes;                 // [d_k, d_k]: row i is the z that writes direction i, and no other
};

/// Worked out when they are first asked for. They live as long as the model.
const HeadDirections& directions_of(const Transformer& model, const HeadId& head);

/// The head's rows of W^O: [d_k, d_model].
Matrix band_of(const Transformer& model, const HeadId& head);
/// The same, with the learned scale of any norm after W^O. That norm's divisor changes no direction.
Matrix band_into_stream(const Transformer& model, const HeadId& head);

/// The concatenated heads, with the edits of their directions made.
Matrix edit_directions(const Pass& pass, int layer, Matrix z);

/// Turns the gradient at those into that at the heads as they were. `at_directions` is shown the gradient at
/// Hook::direction.
Matrix through_directions(const Pass& pass, int layer, Matrix d_z, const std::function<void(Matrix&)>& at_directions);

}  // namespace llmx
