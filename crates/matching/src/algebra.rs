//! The two pieces of dense arithmetic that ranking needs.

/// Sums in lanes, which the compiler turns into vector instructions.
pub fn dot(a: &[f32], b: &[f32]) -> f32 {
    const LANES: usize = 16;
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<LANES>(), b.as_chunks::<LANES>());
    let mut sums = [0.0; LANES];
    for (a, b) in a.iter().zip(b) {
        for lane in 0..LANES {
            sums[lane] += a[lane] * b[lane];
        }
    }
    sums.iter().sum::<f32>() + a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum::<f32>()
}

/// Solves `matrix · x = right` by Cholesky's method. The matrix is positive definite, and given as the rows of its
/// lower triangle.
pub fn solve(mut matrix: Vec<Vec<f32>>, mut right: Vec<f32>) -> Vec<f32> {
    for i in 0..matrix.len() {
        let (above, rest) = matrix.split_at_mut(i);
        let row = &mut rest[0];
        for (j, earlier) in above.iter().enumerate() {
            row[j] = (row[j] - dot(&row[..j], &earlier[..j])) / earlier[j];
        }
        row[i] = (row[i] - dot(&row[..i], &row[..i])).sqrt();
        right[i] = (right[i] - dot(&row[..i], &right[..i])) / row[i];
    }
    for (i, row) in matrix.iter().enumerate().rev() {
        right[i] /= row[i];
        let known = right[i];
        right[..i].iter_mut().zip(row).for_each(|(value, factor)| *value -= factor * known);
    }
    right
}

#[cfg(test)]
mod tests {
    #[test]
    fn solves_a_known_system() {
        let x = super::solve(vec![vec![4.0], vec![2.0, 5.0], vec![1.0, 3.0, 6.0]], vec![3.0, 1.0, 13.0]);
        assert!(x.iter().zip([1.0, -2.0, 3.0]).all(|(x, expected)| (x - expected).abs() < 1e-5), "{x:?}");
    }
}
