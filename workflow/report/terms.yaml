# The abbreviations of the tables and figures, which the index page spells out.
AAAI: The conference of the Association for the Advancement of Artificial Intelligence
ACS: "Average case similarity: the mean of a pair's distances under the metrics"
ADS: "Apical dominating similarity: a pair is alike if it is close under any one metric"
AUC: "Area under the receiver operating characteristic: the chance that a link ranks above a non-link"
BER: Balanced error rate
DBLP-ACM: Papers as listed by the DBLP bibliography and by the Association for Computing Machinery
EGO: McAuley and Leskovec's model of social circles in ego networks
EIG: Metric learning as eigenvalue optimisation
F1: The harmonic mean of precision and recall
ICML: International Conference on Machine Learning
IJCAI: International Joint Conference on Artificial Intelligence
ISD: Instance-specific distances
ITML: Information-theoretic metric learning
KDD: Conference on Knowledge Discovery and Data Mining
KM: k-means clustering
LMNN: Large margin nearest neighbour
MaskGAE: Masked graph autoencoder
mmLMNN: LMNN with a metric for each class
mmTSNE: Multiple maps t-SNE (t-distributed stochastic neighbour embedding)
MVTE: Multi-view triplet embedding
NCA: Neighbourhood components analysis
NIPS: Neural Information Processing Systems, where the paper appeared in 2016
NMI: Normalised mutual information
NPMI: Normalised pointwise mutual information
OVS: "One vote similarity: one metric is enough to call a pair alike, or unlike"
PLML: Parametric local metric learning
PSNMI: Paired semantic normalised mutual information
RGS: "Rank grouping similarity: a pair is alike only if it is close under every metric"
SCA: Similarity component analysis
SCML: Sparse compositional metric learning
SIGMOD: International Conference on Management of Data
SP: Spectral clustering
t-STE: t-distributed stochastic triplet embedding
TF-IDF: Term frequency times inverse document frequency
TPAMI: IEEE Transactions on Pattern Analysis and Machine Intelligence, where the paper appeared in 2019
UCI: The machine learning repository of the University of California, Irvine
UM2L: Unified multi-metric learning
VGAE: Variational graph autoencoder
VLDB: International Conference on Very Large Data Bases
