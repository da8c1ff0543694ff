//! Robust least squares over batches of points.

use fearless_simd::{f32x16, prelude::*};
use nalgebra::{SMatrix, SVector};

/// The equations `row · step = offset` of one batch, in `N` unknowns.
pub(crate) struct Equations<S: Simd, const N: usize> {
    pub row: [f32x16<S>; N],
    pub offset: f32x16<S>,
    pub weight: f32x16<S>,
}

impl<S: Simd, const N: usize> Equations<S, N> {
    #[inline(always)]
    pub fn residual(&self, step: &SVector<f32, N>) -> f32x16<S> {
        let mut residual = self.offset;
        for (&term, &factor) in self.row.iter().zip(step) {
            residual -= term * factor;
        }
        residual
    }
}

/// The equations for a change of `step`, with Tukey's weights.
#[inline(always)]
pub(crate) fn normal_equations<S: Simd, const N: usize>(
    simd: S,
    equations: &[Equations<S, N>],
    step: &SVector<f32, N>,
    tolerance_px: f32,
) -> (SMatrix<f32, N, N>, SVector<f32, N>) {
    let zeros = [f32x16::splat(simd, 0.0); N];
    let (mut products, mut sums) = ([zeros; N], zeros);
    for batch @ Equations { row, weight, .. } in equations {
        let residual = batch.residual(step);
        let closeness = (residual * residual * -tolerance_px.powi(-2) + 1.0).max(0.0);
        for i in 0..N {
            let weighted = row[i] * *weight * closeness * closeness;
            for j in 0..=i {
                products[i][j] += weighted * row[j];
            }
            sums[i] += weighted * residual;
        }
    }
    let (mut normal, mut right) = (SMatrix::zeros(), SVector::zeros());
    for i in 0..N {
        for j in 0..=i {
            normal[(i, j)] = products[i][j].reduce_sum();
            normal[(j, i)] = normal[(i, j)];
        }
        right[i] = sums[i].reduce_sum();
    }
    (normal, right)
}
