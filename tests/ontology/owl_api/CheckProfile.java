import java.io.File;
import org.semanticweb.owlapi.apibinding.OWLManager;
import org.semanticweb.owlapi.model.OWLOntology;
import org.semanticweb.owlapi.profiles.OWL2DLProfile;

/** Prints one line for each file: its axiom count, its unparsed triple count and its OWL 2 DL violations. */
public class CheckProfile {
    public static void main(String[] paths) throws Exception {
        for (String path : paths) {
            OWLOntology ontology = OWLManager.createOWLOntologyManager().loadOntologyFromOntologyDocument(new File(path));
            var metadata = (org.semanticweb.owlapi.io.RDFParserMetaData)
                    ontology.getNonnullFormat().getOntologyLoaderMetaData().get();
            String violations = new OWL2DLProfile().checkOntology(ontology).getViolations().toString();
            System.out.println(ontology.getAxiomCount() + "\t" + metadata.getUnparsedTriples().count() + "\t"
                    + violations.replace('\n', ' '));
        }
    }
}
