//! The tree of prefixes as the beam search needs it: one flat array, and any number of steps undone.

/// Where a node's fields begin. The root is not at 0, so 0 can mean "none".
pub(super) type Node = u32;

/// A node's label plus one, or 0; how many words end at or below it, or [`RED`]; and its children.
const LABEL: usize = 0;
const WEIGHT: usize = 1;
const CHILDREN: usize = 2;
const RED: u32 = u32::MAX;

#[derive(Clone)]
pub(super) struct Tree {
    fields: Vec<u32>,
    width: usize,
    pub(super) red: Vec<Node>,
    /// Each field that has been written, with what it held.
    log: Vec<(u32, u32)>,
    /// The lengths of `log` and `red` before each step.
    steps: Vec<(usize, usize)>,
    pairs: Vec<(Node, Node)>,
    /// How many pairs of nodes have been joined.
    pub(super) work: usize,
}

impl Tree {
    /// How many fields a node takes, over so many symbols.
    pub(super) fn node_size(width: usize) -> usize {
        CHILDREN + width
    }

    /// No word has two labels. The nodes are made in the order of the words.
    pub(super) fn new<'a>(width: usize, words: impl Iterator<Item = (&'a [u32], u32)>) -> Self {
        let size = Self::node_size(width);
        let mut fields = vec![0; 2 * size];
        for (word, label) in words {
            let mut node = size;
            for &symbol in word {
                let cell = node + CHILDREN + symbol as usize;
                if fields[cell] == 0 {
                    fields[cell] = fields.len() as Node;
                    fields.resize(fields.len() + size, 0);
                }
                node = fields[cell] as usize;
                fields[node + WEIGHT] += 1;
            }
            fields[node + LABEL] = label + 1;
        }
        fields[size + WEIGHT] = RED;
        Self {
            fields,
            width,
            red: vec![size as Node],
            log: Vec::new(),
            steps: Vec::new(),
            pairs: Vec::new(),
            work: 0,
        }
    }

    /// How many fields it has.
    pub(super) fn size(&self) -> usize {
        self.fields.len()
    }

    /// How many nodes were made before this one.
    pub(super) fn number(&self, node: Node) -> u32 {
        node / Self::node_size(self.width) as u32 - 1
    }

    /// The node to which `cell` leads.
    pub(super) fn target(&self, cell: usize) -> Node {
        self.fields[cell]
    }

    /// The field of a red node that leads to the blue node with the most words, if any is blue.
    pub(super) fn heaviest_blue(&self) -> Option<usize> {
        let (mut most, mut heaviest) = (0, None);
        for &red in &self.red {
            let first = red as usize + CHILDREN;
            for cell in first..first + self.width {
                let weight = self.fields[self.fields[cell] as usize + WEIGHT];
                if weight > most && weight != RED {
                    (most, heaviest) = (weight, Some(cell));
                }
            }
        }
        heaviest
    }

    /// How many labels agree if the blue node at `cell` joins `red`. `None` if two differ.
    pub(super) fn evidence(&mut self, cell: usize, red: Node) -> Option<u32> {
        let before = self.log.len();
        let evidence = self.fold::<false>(cell, red);
        self.undo_to(before);
        evidence
    }

    /// Merges the blue node at `cell` into `red` or, with none, makes it red.
    pub(super) fn step(&mut self, cell: usize, red: Option<Node>) {
        self.steps.push((self.log.len(), self.red.len()));
        if let Some(red) = red {
            self.fold::<true>(cell, red);
        } else {
            let blue = self.fields[cell];
            self.red.push(blue);
            self.write(blue as usize + WEIGHT, RED);
        }
    }

    pub(super) fn undo_step(&mut self) {
        if let Some((log, red)) = self.steps.pop() {
            self.undo_to(log);
            self.red.truncate(red);
        }
    }

    fn write(&mut self, field: usize, value: u32) {
        self.log.push((field as u32, self.fields[field]));
        self.fields[field] = value;
    }

    fn undo_to(&mut self, length: usize) {
        for (field, value) in self.log.drain(length..).rev() {
            self.fields[field as usize] = value;
        }
    }

    /// Below a blue node there is only a tree, so each of its nodes is met once. They are met
    /// breadth first, so that many loads from memory are under way at once.
    fn fold<const WEIGHS: bool>(&mut self, cell: usize, red: Node) -> Option<u32> {
        self.pairs.clear();
        self.pairs.push((red, self.fields[cell]));
        self.write(cell, red);
        let (mut done, mut agreeing) = (0, 0);
        while let Some(&(kept, gone)) = self.pairs.get(done) {
            let (kept, gone) = (kept as usize, gone as usize);
            done += 1;
            match (self.fields[kept + LABEL], self.fields[gone + LABEL]) {
                (_, 0) => {}
                (0, label) => self.write(kept + LABEL, label),
                (ours, theirs) if ours == theirs => agreeing += 1,
                _ => {
                    self.work += done;
                    return None;
                }
            }
            if WEIGHS {
                let weight = self.fields[kept + WEIGHT].saturating_add(self.fields[gone + WEIGHT]);
                self.write(kept + WEIGHT, weight);
            }
            for child in CHILDREN..CHILDREN + self.width {
                match (self.fields[kept + child], self.fields[gone + child]) {
                    (_, 0) => {}
                    (0, theirs) => self.write(kept + child, theirs),
                    pair => self.pairs.push(pair),
                }
            }
        }
        self.work += done;
        Some(agreeing)
    }
}
