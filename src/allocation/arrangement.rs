//! Reorders a query so that an allocation's operators come first (section 3.1).

/// One box of the reordered diagram. An operator that has passed a union has a box in each branch.
#[derive(Clone, Debug, PartialEq)]
pub struct Placed {
    pub operator: usize,
    /// Indices of boxes.
    pub inputs: Vec<usize>,
}

/// `inputs` and `order` describe the query, and `inside` tells the sources and the operators of an allocation in
/// space 2. In the diagram that this gives, no box inside the sensor network reads one outside it.
pub fn arrange(inputs: &[Vec<usize>], order: &[usize], inside: impl Fn(usize) -> bool) -> Vec<Placed> {
    let place = |(operator, inputs): (usize, &Vec<usize>)| Some(Placed { operator, inputs: inputs.clone() });
    let mut boxes: Vec<Option<Placed>> = inputs.iter().enumerate().map(place).collect();
    // Each operator that stays outside sinks past those that read it from inside, starting with the last.
    for &outer in order.iter().rev().filter(|&&operator| !inside(operator)) {
        loop {
            let reads_outer = |index: &usize| {
                boxes[*index].as_ref().is_some_and(|placed| inside(placed.operator) && placed.inputs.contains(&outer))
            };
            let readers: Vec<usize> = (0..boxes.len()).filter(reads_outer).collect();
            if readers.is_empty() {
                break;
            }
            swap(&mut boxes, outer, &readers);
        }
    }
    let kept: Vec<usize> = (0..boxes.len()).filter(|&index| boxes[index].is_some()).collect();
    let renumber = |old: &usize| kept.partition_point(|index| index < old);
    boxes
        .into_iter()
        .flatten()
        .map(|placed| Placed { inputs: placed.inputs.iter().map(renumber).collect(), ..placed })
        .collect()
}

/// Puts the box `outer` behind `readers`, which are copies of one operator that have met again in front of a fork.
fn swap(boxes: &mut Vec<Option<Placed>>, outer: usize, readers: &[usize]) {
    let passing: Vec<Placed> = readers.iter().filter_map(|&reader| boxes[reader].take()).collect();
    for input in boxes.iter_mut().flatten().flat_map(|placed| &mut placed.inputs) {
        if readers.contains(input) {
            *input = outer;
        }
    }
    let (Some(mut passed), Some(Placed { operator, inputs })) = (boxes[outer].take(), passing.into_iter().next())
    else {
        return;
    };
    let mut add = |inputs: Vec<usize>| {
        boxes.push(Some(Placed { operator, inputs }));
        boxes.len() - 1
    };
    passed.inputs = if inputs.len() == 1 {
        passed.inputs.iter().map(|&input| add(vec![input])).collect()
    } else {
        vec![add(inputs
            .iter()
            .flat_map(|&input| if input == outer { passed.inputs.clone() } else { vec![input] })
            .collect())]
    };
    boxes[outer] = Some(passed);
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The arrows of the arranged diagram, by the operators' letters.
    fn arrows(letters: &str, inputs: &[Vec<usize>], inside: &str) -> Vec<String> {
        let letters: Vec<char> = letters.chars().collect();
        let boxes = arrange(inputs, &(0..inputs.len()).collect::<Vec<_>>(), |index| inside.contains(letters[index]));
        let arrow = |from: usize, to: &Placed| format!("{}{}", letters[boxes[from].operator], letters[to.operator]);
        let mut all: Vec<String> = boxes.iter().flat_map(|to| to.inputs.iter().map(|&from| arrow(from, to))).collect();
        all.sort();
        all
    }

    #[test]
    fn a_filter_left_outside_sinks_past_the_map_and_the_aggregate() {
        let chain = [vec![], vec![0], vec![1], vec![2], vec![3]];
        assert_eq!(arrows("sFMAk", &chain, "sMA"), ["AF", "Fk", "MA", "sM"]);
    }

    #[test]
    fn an_operator_that_passes_a_union_is_copied_into_each_branch() {
        let merge = [vec![], vec![], vec![0, 1], vec![2], vec![3]];
        assert_eq!(arrows("stUFk", &merge, "stF"), ["FU", "FU", "Uk", "sF", "tF"]);
    }

    #[test]
    fn copies_become_one_again_in_front_of_a_fork() {
        let diamond = [vec![], vec![0], vec![1], vec![1], vec![2, 3], vec![4], vec![5]];
        assert_eq!(arrows("sMabUFk", &diamond, "sF"), ["FM", "Ma", "Mb", "Uk", "aU", "bU", "sF"]);
    }
}
